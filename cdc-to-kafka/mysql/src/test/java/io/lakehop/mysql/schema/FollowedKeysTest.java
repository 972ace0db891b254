package io.lakehop.mysql.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.Fixtures;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.binlog.SqlMode;
import io.lakehop.mysql.ddl.StatementEffect;
import io.lakehop.mysql.schema.ForeignKeyReader.ColumnFacts;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Table t refers to the first column of p by its column {@code up}. */
class FollowedKeysTest implements ForeignKeyReader.Catalog {
  private static final TableName PARENT = new TableName("db", "p");

  private List<ColumnFacts> childColumns = List.of(new ColumnFacts("up", "int", "", ""));
  private ColumnFacts parentColumn = new ColumnFacts("id", "int", "", "");
  private String parentKeys = "";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int(11)      | int         |                    |                  |
          binary(16)   | binary(16)  |                    | mask: {up: hash} |
          char(36)     | char(36)    | utf8mb4_0900_ai_ci |                  |
          varchar(36)  | varchar(99) | latin1_swedish_ci  |                  |
          varchar(36)  | char(36)    | utf8mb4_bin        |                  | is a varchar(36) and its parent's a char(36)
          binary(4)    | binary(8)   |                    |                  | is a binary(4) and its parent's a binary(8)
          char(36)     | char(36)    | utf8mb4_danish_ci  |                  | equal under utf8mb4_danish_ci
          date         | date        |                    |                  | not an integer, binary or text
          char(36)     | char(36)    | utf8mb4_bin        | mask: {up: hash} | column up is excluded or masked
          int          | int         |                    | exclude: [up]    | column up is excluded or masked
          """)
  void aKeyIsFollowedOnlyIfEqualityIsKnownFromWhatIsSent(
      String type, String parentType, String collation, String rules, String obstacle) {
    childColumns = List.of(new ColumnFacts("up", type, Objects.toString(collation, ""), ""));
    parentColumn = new ColumnFacts("id", parentType, Objects.toString(collation, ""), "");
    Optional<String> found =
        obstacle(
            Fixtures.definition(
                "*id int; up " + type, "columns: {" + Objects.toString(rules, "") + "}"));
    if (obstacle == null) {
      assertThat(found).isEmpty();
    } else {
      assertThat(found.orElseThrow()).contains(obstacle);
    }
  }

  @Test
  void aGeneratedColumnAMissingKeyAndAnUnmirroredLinkAreObstacles() {
    assertThat(obstacle(Fixtures.definition("up int", ""))).contains("db.t has no unique key");
    TableDefinition child = Fixtures.definition("*id int; up int", "");
    parentKeys = "  CONSTRAINT `top` FOREIGN KEY (`id`) REFERENCES `top` (`id`) ON DELETE CASCADE";
    assertThat(obstacle(child)).contains("cascades pass through db.p, which is not mirrored");
    childColumns = List.of(childColumns.get(0), new ColumnFacts("twice", "int", "", "`UP` * 2"));
    assertThat(obstacle(child)).contains("column twice is generated from up");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ALTER TABLE t ADD c INT NOT NULL DEFAULT 1 FIRST, DROP d, RENAME COLUMN e TO f | false
          ALTER TABLE p ADD c INT AFTER id, DROP d, DROP FOREIGN KEY x                    | false
          TRUNCATE t                                                                      | false
          DROP TABLE other                                                                | false
          ALTER TABLE t DROP FOREIGN KEY k                                                | true
          ALTER TABLE t ADD CONSTRAINT x FOREIGN KEY (c) REFERENCES q (id)                | true
          ALTER TABLE t ADD c INT REFERENCES q (id) ON DELETE CASCADE                     | true
          ALTER TABLE t RENAME COLUMN c TO UP                                             | true
          ALTER TABLE t ADD c INT AS (`up` + 1)                                           | true
          ALTER TABLE p MODIFY id BIGINT                                                  | true
          ALTER TABLE p ADD c INT FIRST                                                   | true
          RENAME TABLE p TO q                                                             | true
          """)
  void keysStayKnownThroughDdlThatCannotAlterThem(String sql, boolean mayAlter) {
    StatementEffect effect =
        StatementEffect.of(
            new LoggedStatement("db", sql, new SqlMode(0, false), "", List.of(), false, false),
            this::fold);
    assertThat(effect.mayAlter(new ForeignKeyReader(this).read(Fixtures.TABLE)))
        .isEqualTo(mayAlter);
  }

  private Optional<String> obstacle(TableDefinition child) {
    CascadeGraph graph = new CascadeGraph(this, List.of(Fixtures.TABLE));
    return FollowedKeys.obstacleOnTheWay(
        graph.keysOf(Fixtures.TABLE).get(0),
        graph,
        name -> Optional.of(child).filter(any -> name.equals(Fixtures.TABLE)));
  }

  @Override
  public TableName fold(TableName name) {
    return name;
  }

  @Override
  public Optional<String> createStatement(TableName table) {
    return Optional.of(
        table.equals(Fixtures.TABLE)
            ? "  CONSTRAINT `k` FOREIGN KEY (`up`) REFERENCES `p` (`id`) ON DELETE SET NULL"
            : table.equals(PARENT) ? parentKeys : "");
  }

  @Override
  public List<ColumnFacts> columnFacts(TableName table) {
    return table.equals(Fixtures.TABLE) ? childColumns : List.of(parentColumn);
  }
}
