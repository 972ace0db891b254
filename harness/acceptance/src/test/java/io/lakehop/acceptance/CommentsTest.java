package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The comments of tables and columns reach both targets. */
class CommentsTest {
  private static void assertComments(Mirror mirror, String table, String... expected) {
    for (Contents described :
        List.of(
            mirror.spark("DESCRIBE EXTENDED remarks." + table),
            mirror.hive("DESCRIBE EXTENDED @." + table))) {
      assertThat(
              described.rows().stream()
                  .filter(row -> row.get(0).matches("id|v|w|Comment"))
                  .map(row -> row.get(0) + "=" + row.get(row.get(0).equals("Comment") ? 1 : 2)))
          .containsExactly(expected);
    }
  }

  @Test
  void theyFollowEachAlter() {
    try (Mirror mirror =
        Mirror.of(
                "remarks",
                "CREATE TABLE t (id INT PRIMARY KEY COMMENT 'a row''s key', v INT COMMENT 'in €') COMMENT 'All orders'; CREATE TABLE s LIKE t; CREATE TABLE log LIKE t")
            .withHive()) {
      mirror
          .append(
              "tables: {remarks.s: {merge-into: remarks.merged}, remarks.log: {mode: changelog}}")
          .sync();
      for (String table : List.of("t", "merged", "log")) {
        assertComments(mirror, table, "id=a row's key", "v=in €", "Comment=All orders");
      }
      for (String table : List.of("t", "s")) {
        Servers.mysql()
            .run(
                "ALTER TABLE remarks.%s MODIFY v INT, ADD w INT COMMENT 'new', COMMENT 'Some orders'"
                    .formatted(table));
      }
      Servers.mysql().run("ALTER TABLE remarks.log COMMENT 'Changes'");
      mirror.sync();
      for (String table : List.of("t", "merged")) {
        assertComments(mirror, table, "id=a row's key", "v=null", "w=new", "Comment=Some orders");
      }
      assertComments(mirror, "log", "id=a row's key", "v=in €", "Comment=Changes");
    }
  }
}
