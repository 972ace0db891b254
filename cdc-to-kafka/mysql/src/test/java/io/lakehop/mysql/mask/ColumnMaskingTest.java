package io.lakehop.mysql.mask;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.config.Config;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.mysql.Fixtures;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnMaskingTest {
  private static final TableSchema WHOLE =
      Fixtures.schema("*id int; card bigint; note text; last4 int");
  private static final Map<String, String> GENERATED = Map.of("last4", "(`CARD` % 10000)");

  private static ColumnMasking masking(String rules) {
    return new ColumnMasking(Fixtures.config("columns: {" + rules + "}"));
  }

  @Test
  void anExcludedColumnKeepsItsPlaceAndAHashedOneBecomesText() {
    TableSchema sent =
        masking("exclude: [NOTE], mask: {card: hash}, allow: [last4]").apply(WHOLE, GENERATED);

    assertThat(sent.columns())
        .extracting(column -> column.id() + " " + column.name() + " " + column.type())
        .containsExactly("1 id int", "2 card string", "3 last4 int");
    assertThat(sent.sourceNames()).isEqualTo(WHOLE.sourceNames());
    assertThat(sent.concealed()).containsExactly("card", "note");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      exclude: [id]        | BAD_SETTINGS
      include: [note]      | BAD_SETTINGS
      mask: {id: 'null'}   | BAD_SETTINGS
      exclude: [card]      | EXPOSED_COLUMN
      mask: {card: hash}   | EXPOSED_COLUMN
      """)
  void refusesRulesThatWouldMergeRowsOrLeakAValue(String rules, ProblemCode code) {
    assertThatThrownBy(() -> masking(rules).apply(WHOLE, GENERATED))
        .isInstanceOfSatisfying(
            TableProblem.class, e -> assertThat(e.problem().code()).isEqualTo(code));
  }

  @Test
  void aRuleForAColumnThatIsGoneBlocksTheTable() {
    assertThatThrownBy(() -> masking("exclude: [cart]").checkNames(WHOLE))
        .hasMessageContaining("names cart, which is not a column");
  }

  @Test
  void aSchemaFitsOnlyTheHashKeyThatItWasMadeWith() {
    TableSchema sent = masking("mask: {note: hash}").apply(WHOLE, Map.of());
    Config otherKey =
        Fixtures.config(
            "host: db, user: cdc, hash-key: another-key-altogether",
            "columns: {mask: {note: hash}}");

    assertThat(masking("mask: {note: hash}").fits(sent)).isTrue();
    assertThat(new ColumnMasking(otherKey).fits(sent)).isFalse();
  }
}
