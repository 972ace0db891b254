package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableName;
import io.lakehop.stack.GlueServer;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A Glue catalog, as moto serves it, with its warehouse on S3. */
@Tag("full")
class GlueTest {
  private static final String TABLES =
      """
      CREATE TABLE Orders (id INT PRIMARY KEY, Region VARCHAR(9), v INT);
      INSERT INTO Orders SELECT seq, ELT(seq % 2 + 1, 'north', 'south'), 0 FROM seq_1_to_500;
      CREATE TABLE `order-größen` (id INT PRIMARY KEY); INSERT INTO `order-größen` VALUES (1), (2)
      """;
  private static final Map<String, String> NAMES_IN_GLUE =
      Map.of("Orders", "orders", "order-größen", "order_gru00f6u00dfen");

  private final Database mysql = Servers.mysql();

  @Test
  void aMirrorStaysEqualThroughUpdatesAltersAndARestartUnderNamesThatGlueTakes() {
    mysql.create("Glued", TABLES);
    try (GlueServer glue = GlueServer.start(Servers.folder("moto"), System.err::println);
        Mirror mirror =
            new Mirror("glued", mysql, "Glued")
                .onS3()
                .inCatalog(
                    Map.of(
                        "type",
                        "glue",
                        "glue.endpoint",
                        glue.endpoint(),
                        "client.region",
                        Servers.s3().region(),
                        "warehouse",
                        "s3://lake/glued"))
                .append("tables: {Glued.Orders: {iceberg: {partition-by: [Region]}}}")) {
      assertThat(start(mirror, "check").exits(0).out())
          .contains("Iceberg catalog, glue", "glued.orders")
          .doesNotContain("Trino");

      Run run = start(mirror, "run");
      mirror.awaitCaughtUp(run);
      change("ALTER TABLE Orders ADD note VARCHAR(9); UPDATE Orders SET note = 'n' WHERE id < 99");
      mirror.awaitCaughtUp(run);
      assertEqual(mirror);
      run.close();

      change("ALTER TABLE Orders MODIFY v TEXT; DELETE FROM `order-größen` WHERE id = 1");
      start(mirror, "run", "--until-caught-up").exits(0);
      assertEqual(mirror);
      start(mirror, "check").exits(0);
      assertThat(start(mirror, "verify").exits(0).out()).containsPattern("Glued.Orders .*equal");
    }
  }

  private void change(String more) {
    mysql.run(
        "USE Glued; UPDATE Orders SET v = v + 1, Region = 'west' WHERE id % 7 = 0; DELETE FROM Orders ORDER BY id LIMIT 20; "
            + more);
  }

  /** With keys where AWS's SDK looks first. */
  private static Run start(Mirror mirror, String... arguments) {
    return mirror.startWith(
        "-XX:TieredStopAtLevel=1 -Daws.accessKeyId=%s -Daws.secretAccessKey=%s"
            .formatted(Servers.s3().accessKey(), Servers.s3().secretKey()),
        arguments);
  }

  private void assertEqual(Mirror mirror) {
    NAMES_IN_GLUE.forEach(
        (table, name) ->
            mirror
                .spark("SELECT * FROM glued." + name)
                .assertEqualTo(Contents.expected(mysql, new TableName("Glued", table)), name));
  }
}
