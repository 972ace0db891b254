package io.lakehop.mysql.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.schema.ForeignKeyReader.ColumnFacts;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each table has the columns {@code id} and {@code parent}. */
class CascadeGraphTest implements ForeignKeyReader.Catalog {
  private final Map<String, String> definitions = new HashMap<>(Map.of("a", ""));

  /** Table b refers to a, and c to the named column of b. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ON DELETE CASCADE                    | id     | ON DELETE CASCADE  | [db.b, db.c] | {}
      ON DELETE CASCADE                    | id     | ON DELETE RESTRICT | [db.b]       | {}
      ON DELETE SET NULL                   | id     | ON DELETE CASCADE  | [db.b]       | {}
      ON DELETE SET NULL                   | parent | ON UPDATE CASCADE  | [db.b, db.c] | {}
      ON UPDATE CASCADE                    | id     | ON UPDATE CASCADE  | []           | {0=[db.b]}
      ON DELETE NO ACTION ON UPDATE CASCADE | parent | ON UPDATE SET NULL | []          | {0=[db.b, db.c]}
      ON DELETE RESTRICT                   | id     | ON DELETE CASCADE  | []           | {}
      """)
  void followsACascadeToItsEnd(
      String toA, String column, String toB, String onDelete, String onUpdate) {
    refer("b", "`a` (`id`) " + toA);
    refer("c", "`db`.`B` (`" + column + "`) " + toB);

    CascadeGraph.Reach reach =
        new CascadeGraph(this, List.of(table("c"), table("b"))).from(table("A"));

    assertThat(reach.onDelete()).hasToString(onDelete);
    assertThat(reach.onUpdate()).hasToString(onUpdate);
  }

  @Test
  void aCircleEnds() {
    refer("a", "`b` (`id`) ON DELETE CASCADE");
    refer("b", "`a` (`id`) ON DELETE CASCADE");

    assertThat(new CascadeGraph(this, List.of(table("b"))).from(table("a")).onDelete())
        .containsExactly(table("a"), table("b"));
  }

  @Test
  void anyUpdateOfASystemVersionedParentMayBeADelete() {
    definitions.put("a", ") ENGINE=InnoDB WITH SYSTEM VERSIONING");
    refer("b", "`a` (`id`) ON DELETE CASCADE");

    assertThat(new CascadeGraph(this, List.of(table("b"))).from(table("a")).onUpdate())
        .isEqualTo(Map.of(-1, Set.of(table("b"))));
  }

  @Test
  void aParentThatMayNotBeSeenIsItsChildrensProblem() {
    refer("b", "`secret` (`id`) ON DELETE CASCADE");

    CascadeGraph graph = new CascadeGraph(this, List.of(table("a"), table("b")));

    assertThat(graph.unseenAncestorOf(table("b"))).contains(table("secret"));
    assertThat(graph.unseenAncestorOf(table("a"))).isEmpty();
  }

  private void refer(String child, String reference) {
    definitions.put(
        child,
        "CREATE TABLE `x` (\n  CONSTRAINT `f``k` FOREIGN KEY (`parent`) REFERENCES "
            + reference
            + "\n)");
  }

  private static TableName table(String name) {
    return new TableName("db", name);
  }

  @Override
  public TableName fold(TableName name) {
    return table(name.table().toLowerCase(Locale.ROOT));
  }

  @Override
  public Optional<String> createStatement(TableName table) {

    return Optional.ofNullable(definitions.get(table.table()));
  }

  @Override
  public List<ColumnFacts> columnFacts(TableName table) {
    return Stream.of("ID", "parent").map(name -> new ColumnFacts(name, "int", "", "")).toList();
  }
}
