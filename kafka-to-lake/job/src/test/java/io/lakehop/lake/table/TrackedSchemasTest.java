package io.lakehop.lake.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.config.ChangeTracking;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrackedSchemasTest {
  private static final ChangeTracking HISTORY = new ChangeTracking(null, null, true);

  /**
   * A column is its id and name, and {@code :text}, {@code :null} for a mask, or {@code :out} if
   * excluded.
   */
  private static TableSchema version(int number, String columns) {
    List<Column> sent =
        new ArrayList<>(
            List.of(new Column(1, "id", ValueType.of(ValueType.Kind.INT), "int", null, List.of())));
    List<TableSchema.Excluded> excluded = new ArrayList<>();
    for (String column :
        columns.isBlank() ? List.<String>of() : List.of(columns.strip().split(" "))) {
      String name = column.substring(1).split(":", -1)[0];
      ValueType type =
          ValueType.of(column.endsWith(":text") ? ValueType.Kind.STRING : ValueType.Kind.INT);
      if (column.endsWith(":out")) {
        excluded.add(new TableSchema.Excluded(name, 1));
      } else {
        sent.add(
            new Column(
                column.charAt(0) - '0',
                name,
                type,
                "any",
                null,
                List.of(),
                column.endsWith(":null") ? Mask.NULL : null));
      }
    }
    return new TableSchema(LocalLake.TABLE, number, sent, List.of("id"), 0, excluded, null);
  }

  private static List<TableSchema> lake(String versions, ChangeTracking tracking) {
    String[] each = versions.split(">", -1);
    return TrackedSchemas.of(
        IntStream.range(0, each.length).mapToObj(i -> version(i + 1, each[i])).toList(), tracking);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      2a > 2b                        | id b      | b
      2a > 2a:text                   | id a a_v1 | a_v1
      2a 3b > 3b                     | id b a_v1 | a_v1
      2a 3b > 3b:null                | id b a_v1 | a_v1
      2a > 2a:null                   | id a      |
      2a > 2a:text > 2b:text > 2b:out | id       |
      2a > 3b:null                   | id b      |
      2a > 3b > 3b:null              | id b      |
      2a > > 3a > 3a:out             | id        |
      """)
  void aHistoryKeepsAColumnsValuesUnlessTheyMayBeConcealed(
      String versions, String columns, String holder) {
    List<TableSchema> lake = lake(versions, HISTORY);
    TableSchema last = lake.get(lake.size() - 1);

    assertThat(last.columns().stream().map(Column::name).filter(name -> !name.startsWith("_")))
        .containsExactly(columns.split(" "));
    assertThat(last.column(lake.get(0).column("a").orElseThrow().id()).map(Column::name))
        .isEqualTo(Optional.ofNullable(holder));
  }

  @Test
  void aColumnWithOneOfLakehopsNamesIsRefused() {
    assertThatThrownBy(() -> lake("2_VALID_TO", HISTORY))
        .hasMessageContaining("It has a column _valid_to");
    assertThat(lake("2_valid_to", ChangeTracking.NONE)).hasSize(1);
  }
}
