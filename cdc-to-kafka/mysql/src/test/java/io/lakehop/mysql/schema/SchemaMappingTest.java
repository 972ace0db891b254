package io.lakehop.mysql.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.error.TableProblem;
import io.lakehop.mysql.Fixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaMappingTest {
  @Test
  void aConfiguredKeyIsUniqueOnlyIfItCoversAUniqueIndex() {
    TableDefinition wider = Fixtures.definition("*id int; code text", "key: [CODE, id]");
    TableDefinition other = Fixtures.definition("*id int; code text", "key: [code]");

    assertThat(wider.schema().key()).containsExactly("code", "id");
    assertThat(wider.traits().keyIsUnique()).isTrue();
    assertThat(other.traits().keyIsUnique()).isFalse();
    assertThat(other.traits().keyIndex()).isEmpty();
  }

  @Test
  void onlyDatesBecomeText() {
    assertThat(
            Fixtures.schema("*id int; a date; b date", "columns: {zero-dates-as-text: [id, A]}")
                .columns())
        .extracting(column -> column.type().toString())
        .containsExactly("int", "string", "date");
  }

  @ParameterizedTest
  @ValueSource(strings = {"key: [cod]", "columns: {zero-dates-as-text: [cod]}"})
  void aSettingThatNamesNoColumnBlocksTheTable(String options) {
    assertThatThrownBy(() -> Fixtures.schema("*id int; code date", options))
        .isInstanceOf(TableProblem.class)
        .hasMessageContainingAll("names cod, which is not a column", "code");
  }
}
