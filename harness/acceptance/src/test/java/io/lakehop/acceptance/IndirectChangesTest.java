package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState.Phase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Rows stay right when they change through a table that hop 1 may not read, or through a passing
 * duplicate of a configured key.
 */
class IndirectChangesTest {
  private final Database mysql = Servers.mysql();

  @Test
  void aLinkOfACascadeThatIsNotGrantedBlocksItsChildrenUntilItIs() {
    try (Mirror mirror =
        Mirror.of(
                "granted",
                """
                CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE late LIKE a; CREATE TABLE later LIKE a;
                CREATE TABLE b (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES a (id) ON DELETE CASCADE);
                CREATE TABLE c (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES b (id) ON DELETE CASCADE);
                INSERT INTO a VALUES (1), (2); INSERT INTO b SELECT * FROM a; INSERT INTO c SELECT * FROM a;
                CREATE USER narrow IDENTIFIED BY '%s'; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO narrow;
                GRANT SELECT ON granted.c TO narrow"""
                    .formatted(Servers.PASSWORD))
            .replace("  user: cdc", "  user: narrow\n  exclude: [granted.a, granted.b]")) {
      TableName child = new TableName("granted", "c");
      assertThat(mirror.problems())
          .singleElement()
          .asString()
          .contains("GRANT SELECT ON `granted`.`b` TO `narrow`@`%`;");
      try (Capture capture = InProcess.capture(mirror, false)) {
        InProcess.step(capture, () -> isIn(mirror, "c", Phase.BLOCKED));
        mysql.run("GRANT SELECT ON granted.late TO narrow");
        InProcess.step(capture, () -> isIn(mirror, "late", Phase.LIVE));
        assertThat(mirror.state("c").phase()).isEqualTo(Phase.BLOCKED);
        mysql.run("GRANT SELECT ON *.* TO narrow");
        InProcess.step(
            capture, () -> isIn(mirror, "c", Phase.LIVE) && isIn(mirror, "later", Phase.LIVE));
        assertThat(mirror.upserted(child)).hasSize(2);
        mysql.run("DELETE FROM granted.a WHERE id = 1");
        mirror.awaitCaptured(condition -> InProcess.step(capture, condition));
        assertThat(mirror.upserted(child)).hasSize(1);
      }
    }
  }

  private static boolean isIn(Mirror mirror, String table, Phase phase) {
    return mirror
        .log()
        .table(new TableName("granted", table))
        .filter(state -> state.phase() == phase)
        .isPresent();
  }

  @ParameterizedTest
  @ValueSource(strings = {"code INT, KEY (code)", "code INT", "code FLOAT"})
  void aDuplicateOfAConfiguredKeyThatCameAndWentCostsNoRowAlsoAcrossARestart(String column) {
    String name = "shared_key_" + column.length();
    try (Mirror mirror =
        Mirror.of(
                name,
                "CREATE TABLE t (s TEXT, "
                    + column
                    + "); INSERT INTO t VALUES ('first', 1), ('first', 2)")
            .append("tables: {" + name + ".t: {key: code}}")) {
      TableName table = new TableName(name, "t");
      assertThat(mirror.plan().tables().get(0).notes())
          .anyMatch(note -> note.contains("looked up in MySQL"));
      try (Capture capture = InProcess.capture(mirror, false)) {
        mirror.awaitCaptured(condition -> InProcess.step(capture, condition));
        mysql.run(
            "USE "
                + name
                + "; INSERT INTO t VALUES ('passing', 2); DELETE FROM t WHERE s = 'passing'");
        // The lookup reads the topic, so it can't end before this state is committed.
        InProcess.step(capture, () -> mirror.state("t").counts().changed() == 2);
        assertThat(mirror.state("t").phase()).isEqualTo(Phase.STALE);
      }
      InProcess.catchUp(mirror);
      assertThat(mirror.upserted(table).values()).hasSize(2).allMatch(row -> row.contains("first"));
      assertThat(mirror.state("t").phase()).isEqualTo(Phase.LIVE);
      assertThat(mirror.state("t").counts().read()).as("only that row is sent again").isEqualTo(3);
    }
  }
}
