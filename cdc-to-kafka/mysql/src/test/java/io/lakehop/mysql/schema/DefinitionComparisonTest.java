package io.lakehop.mysql.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.mysql.Fixtures;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionComparisonTest {
  /** The last column lists which of the four comparisons hold. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      *id int(11); y year(4)       | *id int; y year             | same encodes continues keys
      *id int; g geomcollection    | *id int; g geometrycollection | same encodes continues keys
      *id int; c varchar(4)        | *id int; c text             | encodes continues keys
      *id int; c text              | *id int; c text charset gbk | continues keys
      *id int; c enum('a')         | *id int; c enum('a','b')    | continues keys
      *id int; c int               | *id int; c bigint           | continues keys
      *id int; c int               | *id int                     | continues keys
      *id int                      | *id int; c int              | continues keys
      *id int; c bigint            | *id int; c int              | keys
      *id int; c decimal(8,2)      | *id int; c decimal(9,3)     | keys
      *id int                      | *id bigint                  | continues keys
      *id datetime                 | *id datetime(3)             | ~~
      *id float                    | *id double                  | ~~
      *id int; c int               | id int; *c int              | encodes
      """)
  void comparesTwoDefinitions(String before, String after, String holding) {
    assertThat(comparisons(Fixtures.schema(before), Fixtures.schema(after))).isEqualTo(holding);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      mask: {c: hash} | mask: {c: hash}  | same encodes continues keys
      allow: [c]      | mask: {c: hash}  | keys
      allow: [c]      | exclude: [c]     | keys
      exclude: [c]    | allow: [c]       | continues keys
      allow: [c]      | mask: {id: hash} | ''
      """)
  void aNewlyConcealedColumnEndsTheGeneration(String before, String after, String holding) {
    assertThat(
            comparisons(
                Fixtures.schema("*id int; c text", "columns: {" + before + "}"),
                Fixtures.schema("*id int; c text", "columns: {" + after + "}")))
        .isEqualTo(holding);
  }

  @Test
  void aRenamedColumnKeepsItsIdAndNoIdIsUsedAgain() {
    List<TableSchema> versions =
        List.of(Fixtures.schema("*id int; a int; dropped int"), Fixtures.schema("*id int; a int"));

    TableSchema next =
        Fixtures.schema("dropped int; *id int; b int")
            .after(versions, Map.of("id", "id", "b", "a")::get);

    assertThat(Column.ids(next.columns())).containsExactly(4, 1, 2);
    assertThat(next.version()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      key: [ID]                          | true
      key: [d]                           | false
      columns: {zero-dates-as-text: [d]} | false
      columns: {exclude: [d]}            | false
      columns: {mask: {d: hash}}         | false
      """)
  void noticesAChangeOfTheConfig(String options, boolean fits) {
    assertThat(
            DefinitionComparison.fitsConfig(
                Fixtures.schema("*id int; d date", ""), Fixtures.config(options)))
        .isEqualTo(fits);
    assertThat(
            DefinitionComparison.fitsConfig(
                Fixtures.schema("*id int; d date", options), Fixtures.config(options)))
        .isTrue();
  }

  private static String comparisons(TableSchema before, TableSchema after) {
    return ((DefinitionComparison.areSame(before, after) ? "same " : "")
            + (DefinitionComparison.encodeAlike(before, after) ? "encodes " : "")
            + (DefinitionComparison.continues(before, after) ? "continues " : "")
            + (DefinitionComparison.haveSameKeyBytes(before, after) ? "keys" : ""))
        .strip();
  }
}
