package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.cdc.index.RowIndex;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState.Phase;
import io.lakehop.verify.compare.MirrorRepair;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

/** What the row index spares MySQL, and what it costs when it is lost. */
class RowIndexTest {
  private static final String BLOG =
      """
      CREATE TABLE users (id INT PRIMARY KEY); INSERT INTO users SELECT seq FROM seq_1_to_60;
      CREATE TABLE posts (id INT PRIMARY KEY, author INT, email TEXT, draft TEXT, FOREIGN KEY (author) REFERENCES users (id) ON DELETE CASCADE ON UPDATE CASCADE);
      INSERT INTO posts SELECT seq, 1 + seq % 60, 'a@secret.example', 'unpublished' FROM seq_1_to_600;
      CREATE TABLE likes (id INT PRIMARY KEY, post INT, FOREIGN KEY (post) REFERENCES posts (id) ON DELETE CASCADE);
      INSERT INTO likes SELECT seq, 2 * seq FROM seq_1_to_300""";

  private final Database mysql = Servers.mysql();

  private static Mirror blog(String name, String more) {
    return Mirror.of(name, BLOG + more).append("tables:\n  " + name + ".likes: {mode: changelog}");
  }

  private void assertHasMySqlsKeys(Mirror mirror, String database, String... tables) {
    for (String table : tables) {
      assertThat(mirror.state(table).phase())
          .as("%s: %s", table, mirror.state(table).note())
          .isEqualTo(Phase.LIVE);
      assertThat(mirror.upserted(new TableName(database, table)).keySet())
          .as(table)
          .containsExactlyInAnyOrderElementsOf(
              mysql
                  .query("SELECT CONCAT('{\"id\":', id, '}') FROM " + database + "." + table)
                  .stream()
                  .map(row -> row.get(0))
                  .toList());
    }
  }

  private static void loseIndexes(Mirror mirror) throws IOException {
    FileUtils.deleteDirectory(mirror.folder.resolve("state").toFile());
  }

  @Test
  void whileALostIndexIsBuiltOtherTablesFlowAndNoChangeIsLostEvenIfItIsLostAgain()
      throws IOException {
    try (Mirror mirror = blog("held", "")) {
      InProcess.catchUp(mirror);
      // A changelog's own topic expires, and its copy does not.
      try (Topic likes = new Topic(mirror, "held.held.likes")) {
        likes.expireBelow(0, 1);
      }
      TopicGate.install(mirror);
      TopicGate.close("held", Run.PATIENCE);
      loseIndexes(mirror);
      mysql.run(
          "USE held; BEGIN; INSERT INTO likes VALUES (301, 60); DELETE FROM users WHERE id = 1; INSERT INTO users VALUES (1); INSERT INTO posts (id, author) VALUES (60, 1); INSERT INTO likes VALUES (30, 60); COMMIT");
      try (Capture capture = InProcess.capture(mirror, false)) {
        InProcess.step(capture, () -> mirror.state("posts").phase() == Phase.STALE);
        mysql.run(
            "USE held; UPDATE users SET id = 99 WHERE id = 3; DELETE FROM users WHERE id = 99");
        InProcess.step(capture, () -> mirror.state("users").counts().changed() == 5);
        assertThat(mirror.state("likes").note()).contains("wait in the binlog");
      }
      TopicGate.close("held", Duration.ZERO);
      loseIndexes(mirror);
      InProcess.catchUp(mirror);
      assertHasMySqlsKeys(mirror, "held", "users", "posts", "likes");
      assertThat(mirror.log().tables())
          .extracting(state -> state.counts().read())
          .containsExactly(300L, 600L, 60L);
      assertThat(mirror.records(new TableName("held", "likes")))
          .filteredOn(
              record ->
                  new String(record.key(), UTF_8).equals("{\"id\":30}")
                      && !RowHeaders.text(record.headers(), RowHeaders.OPERATION).equals("r"))
          .extracting(record -> RowHeaders.text(record.headers(), RowHeaders.OPERATION))
          .containsExactly("d", "c");

      assertThat(Topic.records(mirror.kafka(), "held.held.likes.current-rows")).isNotEmpty();
      InProcess.catchUp(
          mirror.replace("mode: changelog", "mode: changelog, columns: {exclude: [post]}"));
      assertThat(Topic.records(mirror.kafka(), "held.held.likes.current-rows"))
          .as("the copy, once a column is concealed")
          .isEmpty();
    }
  }

  @Test
  void aLoadUnderSteadyCascadesEndsWithNoSecondReadAndNoGap() {
    String more =
        """
        ; CREATE TABLE replies (id INT PRIMARY KEY, post INT, up INT, FOREIGN KEY (post) REFERENCES posts (id) ON DELETE SET NULL, FOREIGN KEY (up) REFERENCES replies (id) ON DELETE CASCADE);
        INSERT INTO replies SELECT 401 - seq, seq, IF(seq > 100, 501 - seq, NULL) FROM seq_1_to_400;
        CREATE TABLE follows (user INT, n INT, PRIMARY KEY (user, n), FOREIGN KEY (user) REFERENCES users (id) ON DELETE CASCADE ON UPDATE CASCADE);
        INSERT INTO follows SELECT 1 + seq % 60, seq FROM seq_1_to_300""";
    try (Mirror mirror =
        blog("steady", more)
            .replace("chunk-rows: 100000", "chunk-rows: 40, rows-per-second: 400")) {
      AtomicInteger round = new AtomicInteger();
      try (Capture capture = InProcess.capture(mirror, false)) {
        InProcess.step(
            capture,
            () -> {
              long read =
                  mirror.log().tables().stream().mapToLong(state -> state.counts().read()).sum();
              while (round.get() < Math.min(25, read / 50)) {
                int n = round.incrementAndGet();
                mysql.run(
                    "USE steady; DELETE FROM users WHERE id = %d; UPDATE users SET id = -id WHERE id = %d; DELETE FROM replies WHERE id = %d"
                        .formatted(n, 61 - n, 401 - n));
              }
              return round.get() == 25;
            });
      }
      InProcess.catchUp(mirror);
      assertHasMySqlsKeys(mirror, "steady", "users", "posts", "likes", "replies");
      assertThat(mirror.log().tables().stream().mapToLong(state -> state.counts().read()).sum())
          .as("rows read, of 1,660")
          .isLessThan(1_760);
      InProcess.apply(mirror);
      List.of("posts", "replies", "follows").forEach(mirror::assertEqual);
    }
  }

  @Test
  void smallChangesToATableAboveTheSizeLimitCostNoReadAndLeaveNoConcealedValueOnDisk()
      throws IOException {
    try (Mirror mirror =
        blog(
                "masked_index",
                "; CREATE TABLE days (id DATE PRIMARY KEY); CREATE TABLE plans (id INT PRIMARY KEY, day DATE, CONSTRAINT dated FOREIGN KEY (day) REFERENCES days (id) ON DELETE CASCADE); ANALYZE TABLE posts")
            .replace("chunk-rows: 100000", "auto-resync-rows: 10")
            .replace("  user: cdc", "  user: cdc\n  hash-key: 0123456789abcdef0123456789abcdef")
            .append(
                "  masked_index.posts: {history: true, columns: {mask: {author: hash, email: hash}, exclude: [draft]}}")) {
      assertThat(mirror.plan().tables().stream().flatMap(table -> table.notes().stream()))
          .anyMatch(note -> note.contains("(post) to masked_index.posts is followed by key."))
          .anyMatch(
              note ->
                  note.contains(
                      "dated (day) to masked_index.days is not followed by key, because column day is a date"));
      mirror.sync();
      mysql.run(
          """
          USE masked_index; DELETE FROM users WHERE id = 1; UPDATE users SET id = 99 WHERE id = 2;
          ALTER TABLE posts ADD state VARCHAR(9) NOT NULL DEFAULT 'visible'; ALTER TABLE posts RENAME COLUMN state TO stage;
          SET binlog_row_image = MINIMAL; UPDATE posts SET email = 'b@secret.example' WHERE id = 5""");
      mirror.sync();
      assertThat(mirror.state("posts").counts().read()).isEqualTo(600);
      assertThat(mirror.upserted(new TableName("masked_index", "posts")).values())
          .hasSize(590)
          .allMatch(row -> row.endsWith("\"stage\":\"visible\"}"));
      assertThat(mirror.verdicts().equal()).isTrue();
      assertThat(
              mirror
                  .spark("SELECT _op, COUNT(*) FROM masked_index.likes GROUP BY 1 ORDER BY 1")
                  .lines())
          .containsExactly("d|10", "r|300");
      assertThat(indexed(mirror, "masked_index.masked_index.posts"))
          .contains("visible")
          .doesNotContain("secret", "unpublished");
      assertThat(
              mirror.folder.resolve("state/row-index/masked_index/masked_index.masked_index.users"))
          .doesNotExist();
    }
  }

  @Test
  void aKeyThatComesBackBeforeItsRowIsMissedHidesNoOrphan() {
    String chain =
        """
        CREATE TABLE r (id INT PRIMARY KEY); INSERT INTO r VALUES (1), (2);
        CREATE TABLE a (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES r (id) ON DELETE CASCADE);
        CREATE TABLE b (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES a (id) ON DELETE CASCADE);
        CREATE TABLE c (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES b (id) ON DELETE CASCADE);
        INSERT INTO a SELECT seq, IF(seq = 900, 1, 2) FROM seq_1_to_900; INSERT INTO b VALUES (1, 900); INSERT INTO c VALUES (1, 1); ANALYZE TABLE a""";
    try (Mirror mirror =
        Mirror.of("hidden_orphan", chain).replace("chunk-rows: 100000", "rows-per-second: 20")) {
      try (Capture capture = InProcess.capture(mirror, false)) {
        InProcess.step(
            capture,
            () ->
                mirror.log().tables().stream().filter(state -> state.phase() == Phase.LIVE).count()
                    == 3);
        mysql.run("DELETE FROM hidden_orphan.r WHERE id = 1");
        InProcess.step(
            capture,
            () ->
                mirror.state("c").owed() != null
                    && mirror.state("c").owed().doubtedKeys().isEmpty());
        assertThat(mirror.state("c").phase()).isEqualTo(Phase.STALE);
        mysql.run("INSERT INTO hidden_orphan.b VALUES (1, 1)");
        InProcess.step(capture, () -> mirror.state("b").counts().changed() == 1);
      }
      InProcess.catchUp(mirror.replace("{rows-per-second: 20}", "{}"));
      assertHasMySqlsKeys(mirror, "hidden_orphan", "a", "b", "c");
    }
  }

  private static String indexed(Mirror mirror, String topic) throws IOException {
    StringBuilder all = new StringBuilder();
    try (RowIndex index =
            RowIndex.open(mirror.folder.resolve("state/row-index/masked_index").resolve(topic));
        RowIndex.Scan scan = index.scan()) {
      scan.next(
          Integer.MAX_VALUE,
          entry -> all.append(new String(entry.value(), UTF_8)).isEmpty(),
          none -> {});
    }
    return all.toString();
  }

  @Test
  void aRepairReadsOnlyTheRowsThatDifferWhateverTheirKeys() throws IOException {
    String table =
        """
        CREATE TABLE t (n BIGINT UNSIGNED, s VARCHAR(9), b VARBINARY(3), d DECIMAL(5,2), day DATE, at DATETIME(3), ts TIMESTAMP, flag BIT, v INT, PRIMARY KEY (n, s, b, d, day, at, ts, flag));
        INSERT INTO t SELECT seq, 'é"', x'00ff', 1.5, '2024-01-05', '2024-01-05 06:07:00.1', '2024-01-05 06:00:00', 1, 0 FROM seq_1_to_500""";
    try (Mirror mirror = Mirror.of("mended", table)) {
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      mysql.run(
          "USE mended; SET sql_log_bin = 0; UPDATE t SET v = 1 WHERE n = 1; UPDATE t SET n = 0 WHERE n = 2; DELETE FROM t WHERE n = 3");
      assertThat(MirrorRepair.run(mirror.read(), mirror.verdicts(), Run.PATIENCE, 5).repaired())
          .containsExactly("mended.t");
      assertThat(mirror.state("t").counts().read()).isEqualTo(502);
      assertThat(
              Topic.upserted(Topic.records(mirror.kafka(), mirror.kafka().controlTopic())).values())
          .filteredOn(record -> record.contains("\"resync\""))
          .singleElement()
          .asString()
          .doesNotContain("keys");
      assertThat(mirror.upserted(new TableName("mended", "t"))).hasSize(499);
      mirror.assertEqual("t");
    }
  }

  @Test
  void aKeyThatWasAddedOutsideTheBinlogIsNoticedAtTheNextStart() {
    try (Mirror mirror =
        Mirror.of(
            "late_key",
            """
        CREATE TABLE parent (id INT PRIMARY KEY); CREATE TABLE child (id INT PRIMARY KEY, parent INT, KEY (parent));
        INSERT INTO parent VALUES (1), (2); INSERT INTO child VALUES (1, 1), (2, 2)""")) {
      InProcess.catchUp(mirror);
      mysql.run(
          "USE late_key; SET sql_log_bin = 0; ALTER TABLE child ADD FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE; DELETE FROM child WHERE id = 1");
      InProcess.catchUp(mirror);
      assertThat(mirror.upserted(new TableName("late_key", "child"))).hasSize(1);
    }
  }
}
