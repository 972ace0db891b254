package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.kafka.status.TableStatus;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code lakehop remove} deletes what is left of a retired table, and nothing else. */
class RemoveTest {
  @Test
  void itAsksFirstAndTheNameIsFreeAfterwards() throws IOException {
    try (Mirror mirror =
        Mirror.of(
                "gone",
                "CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE b LIKE a; CREATE TABLE c LIKE a; INSERT INTO a VALUES (1); INSERT INTO b VALUES (2)")
            .withHive()) {
      mirror.sync();
      Servers.mysql().run("DROP TABLE gone.a, gone.b");
      mirror.sync();
      assertThat(mirror.start("remove", "--table", "gone.c").exits(1).err())
          .contains("gone.c is still mirrored");
      assertThat(mirror.start("remove", "--table", "gone.a", "--lake").answer("").exits(1).out())
          .contains("topic gone.gone.a", "Iceberg table gone.a", "Hive table gone_gone.a");
      assertThat(Topic.namesOf(mirror)).contains("gone.gone.a");

      mirror.start("remove", "--table", "gone.a", "--lake").answer("y").exits(0);
      mirror.start("remove", "--table", "gone.b", "--yes").exits(0);
      assertThat(Topic.namesOf(mirror))
          .contains("gone.gone.c")
          .doesNotContain("gone.gone.a", "gone.gone.b");
      assertThat(mirror.status().tables()).extracting(TableStatus::table).containsExactly("gone.c");
      assertThat(mirror.spark("SHOW TABLES IN gone").rows())
          .extracting(row -> row.get(1))
          .containsExactlyInAnyOrder("b", "c");
      assertThat(mirror.hive("SHOW TABLES IN gone_gone").rows())
          .extracting(row -> row.get(1))
          .containsExactlyInAnyOrder("b", "c");
      assertThat(mirror.hiveFolder("a")).doesNotExist();
      assertThat(mirror.inBoth("SELECT id FROM @.b")).containsExactly("2");

      Servers.mysql()
          .run(
              "USE gone; CREATE TABLE a (k VARCHAR(9) PRIMARY KEY); INSERT INTO a VALUES ('x'); CREATE TABLE b LIKE a; INSERT INTO b VALUES ('y')");
      mirror.sync();
      for (String table : List.of("a", "b")) {
        mirror.assertEqual(table);
        mirror.assertEqualInHive(table);
      }
    }
  }
}
