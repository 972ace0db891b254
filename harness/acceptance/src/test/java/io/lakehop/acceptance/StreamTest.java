package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each record of a topic that others write is a row or a dead letter, once, in both stores. */
class StreamTest {

  @Test
  void eachFormatGivesRowsAndDeadLettersAndAReplayTakesUpTheMendedOnes() throws IOException {
    try (Mirror mirror =
            Mirror.ofStreams("formats")
                .append(
                    """
                      formats.j: {topic: formats-json, format: json, columns: {id: int, price: decimal(6,2), tags: json, at: timestamp, day: date}}
                      formats.c: {topic: formats-csv, format: csv, delimiter: ";", columns: {id: int, note: string}}
                      formats.strict: {topic: formats-csv, format: csv, delimiter: ";", on-error: block, columns: {id: int, note: string}}
                      formats.views: {topic: formats-views, format: json, columns: {user_id: bigint, price: decimal(10,2), referrer: string, viewed_at: timestamptz}}
                    """);
        Topic json = new Topic(mirror, "formats-json").create(1);
        Topic csv = new Topic(mirror, "formats-csv").create(1)) {
      mirror.start("load", "product-views", "--topic", "formats-views", "--count", "500").exits(0);
      json.send(
          0,
          "{\"ID\": 1, \"price\": 12.5, \"tags\": [\"a\"], \"at\": \"1582-10-10 01:02:03.000004\", \"day\": \"0045-06-07\", \"other\": 1}",
          "{\"id\": 2, \"price\": 1.234}",
          "{\"id\": ");
      json.sendBytes(0, new byte[] {7}, new byte[] {(byte) 0xFF});
      json.sendBytes(0, new byte[] {8}, null);
      json.sendInTransaction(0, false, "{\"id\": 666}");
      json.sendInTransaction(0, true, "{\"id\": 3}");
      csv.send(0, "\uFEFF1;\"a;\"\"b\"\"\"\r\n", "2,b", "3;");
      assertThat(mirror.catchUp(1).err())
          .contains(
              "Each is in formats.j_dead_letters",
              "formats.strict is blocked. Offset 1 of partition 0 in topic formats-csv can't be applied: it has 1 fields for 2 columns, and its delimiter seems to be ','");
      assertThat(
              mirror.inBoth(
                  "SELECT id, price, tags, CAST(at AS STRING), day, _kafka_offset FROM @.j ORDER BY id"))
          .containsExactly(
              "1|12.50|[\"a\"]|1582-10-10 01:02:03.000004|0045-06-07|0", "3|null|null|null|null|7");
      assertThat(
              mirror.inBoth(
                  "SELECT _kafka_offset, _key, _value, _reason FROM @.j_dead_letters WHERE _kafka_offset > 1 ORDER BY 1"))
          .containsExactly(
              "2|null|7b226964223a20|it is not valid JSON",
              "3|07|ff|it is not UTF-8 text",
              "4|08|null|it has no value");
      assertThat(mirror.inBoth("SELECT id, note FROM @.c ORDER BY id"))
          .containsExactly("1|a;\"b\"", "3|");
      assertThat(mirror.inBoth("SELECT id FROM @.strict")).containsExactly("1");
      assertThat(mirror.inBoth("SELECT COUNT(price), COUNT(viewed_at) FROM @.views"))
          .containsExactly("500|500");
      JsonNode status = mirror.start("status", "--json").exits(1).json().at("/tables/0");
      assertThat(List.of(status.get("dead_letters").asInt(), status.get("lag_records").asInt()))
          .containsExactly(4, 0);

      mirror.replace("on-error: block, ", "").replace("price: decimal(6,2)", "price: double");
      assertThat(mirror.start("check").exits(1).out())
          .contains("Column price of lake table formats.j has type decimal(6, 2)");
      mirror.replace("price: double", "other: int").sync();
      mirror.start("replay", "--table", "formats.j", "--from", "earliest").exits(0);
      assertThat(mirror.inBoth("SELECT id, price FROM @.j ORDER BY id"))
          .containsExactly("1|12.50", "2|null", "3|null");
      assertThat(mirror.inBoth("SELECT _kafka_offset FROM @.j_dead_letters ORDER BY 1"))
          .containsExactly("2", "3", "4");
      assertThat(mirror.start("verify").exits(0).out())
          .contains("each of Kafka's records once, in 4 tables and 512 records");

      mirror.spark("DELETE FROM formats.c WHERE id = 3");
      mirror.spark("INSERT INTO formats.c SELECT * FROM formats.c");
      mirror.spark("INSERT INTO formats.c VALUES (9, '', 0, 99), (2, '', 0, 1)");
      Files.delete(mirror.hiveFiles("c", "id = 1").get(0));
      assertThat(mirror.start("verify", "--table", "formats.c").exits(1).out())
          .contains(
              "formats.c (partition=0, offset=2): missing from the lake",
              "formats.c (partition=0, offset=0): more than once in the lake",
              "formats.c (partition=0, offset=1): both a row and a dead letter",
              "formats.c (partition=0, offset=99): only in the lake",
              "formats.c in Hive (partition=0, offset=0): missing from the lake");
    }
  }

  @Test
  void aStreamBeginsWhereItIsToldToAndDoesSoAgainWhenItIsDeleted() throws IOException {
    Instant then = Instant.now().minusSeconds(600);
    String stream = "  starts.%s: {topic: starts, format: tsv, columns: {n: int}, start: \"%s\"}";
    try (Mirror mirror =
            Mirror.ofStreams("starts")
                .append(stream.formatted("earliest", "earliest"))
                .append(stream.formatted("latest", "latest"))
                .append(stream.formatted("timed", then))
                .append(stream.formatted("placed", "0:2,1:0"));
        Topic topic = new Topic(mirror, "starts").create(2)) {
      topic.sendAt(0, then.minusSeconds(1), "1");
      topic.sendAt(0, then, "2");
      topic.sendAt(1, then.minusSeconds(1), "3");
      Run run = mirror.start("run");
      mirror.awaitRows(run, "earliest", 3);
      mirror.awaitRows(run, "latest", 0);
      topic.growTo(3);
      topic.send(0, "4").send(2, "5");
      mirror.awaitRows(run, "latest", 2);
      assertThat(run.terminate().exits(0).err()).doesNotContain("try again");

      FileUtils.deleteDirectory(mirror.folder.resolve("warehouse/starts/latest").toFile());
      FileUtils.deleteDirectory(mirror.hiveFolder("latest").toFile());
      mirror.sync();
      Map.of("earliest", "12345", "latest", "45", "timed", "245", "placed", "345")
          .forEach(
              (table, rows) ->
                  assertThat(
                          String.join(
                              "", mirror.inBoth("SELECT n FROM @." + table + " ORDER BY n")))
                      .as(table)
                      .isEqualTo(rows));
    }
  }

  @Test
  void lostOffsetsAndATopicThatWasCreatedAgainBlockTheirStreams() {
    String stream =
        "  gapped.%s: {topic: gapped-%1$s, format: tsv, columns: {n: int}, targets: [iceberg]}";
    try (Mirror mirror =
            Mirror.ofStreams("gapped")
                .append(stream.formatted("expired"))
                .append(stream.formatted("recreated"));
        Topic expired = new Topic(mirror, "gapped-expired").create(1).send(0, "0", "1");
        Topic recreated = new Topic(mirror, "gapped-recreated").create(1).send(0, "0", "1")) {
      mirror.sync();
      expired.send(0, "2", "3", "4").expireBelow(0, 4);
      recreated.delete();
      recreated.create(1).send(0, "7", "7", "7");
      mirror.syncAllowingBlocks();

      assertThat(mirror.reports("expired").get(0).problem().message())
          .contains("Kafka no longer has offset 2");
      assertThat(mirror.reports("recreated").get(0).problem().message())
          .contains("the topic was created again");
      for (String table : List.of("expired", "recreated")) {
        assertThat(mirror.spark("SELECT n FROM gapped." + table + " ORDER BY n").lines())
            .containsExactly("0", "1");
      }
    }
  }

  @Test
  @Tag("full")
  void theCommandsNameLostOffsetsAndSkipThemOnlyWithAcceptGap() {
    try (Mirror mirror =
            Mirror.ofStreams("lossy")
                .append("  lossy.t: {topic: lossy, format: tsv, columns: {n: int}}");
        Topic topic = new Topic(mirror, "lossy")) {
      Run run = mirror.start("run");
      run.until(() -> run.err().contains("lossy.t is blocked. Topic lossy does not exist"));
      topic.create(1).send(0, "0", "1");
      mirror.awaitRows(run, "t", 2);
      run.terminate().exits(0);

      topic.send(0, "2", "3", "4").expireBelow(0, 4);
      assertThat(mirror.catchUp(1).err())
          .contains(
              "Kafka no longer has offset 2 in partition 0 of topic lossy",
              "--from earliest --accept-gap");
      assertThat(mirror.start("replay", "--table", "lossy.t", "--from", "earliest").exits(1).err())
          .contains("Kafka no longer has the offsets from 0:2 up to 0:4");
      assertThat(
              mirror
                  .start("replay", "--table", "lossy.t", "--from", "0:1", "--into", "copy")
                  .exits(1)
                  .err())
          .contains("Kafka no longer has offset 1");
      assertThat(
              mirror
                  .start("replay", "--table", "lossy.t", "--from", "earliest", "--accept-gap")
                  .exits(0)
                  .out())
          .contains("It goes without the 2 offsets before that");
      assertThat(mirror.start("verify").exits(0).out()).contains("2 rows outlived Kafka's records");

      topic.delete();
      topic.create(1).send(0, Collections.nCopies(9, "7").toArray(String[]::new));
      assertThat(mirror.catchUp(1).err()).contains("or the topic was created again");
      assertThat(mirror.inBoth("SELECT n FROM @.t ORDER BY n")).containsExactly("0", "1", "4");
    }
  }

  @Test
  @Tag("full")
  void smallFilesAreMergedAcrossCommitsUpToTheTargetSize() {
    Random random = new Random(1);
    try (Mirror mirror =
            Mirror.ofStreams("merged")
                .inHive("target-file-size: 64KB")
                .replace("1000ms", "200ms")
                .append(
                    "  merged.t: {topic: merged, format: tsv, columns: {p: int, noise: bigint}, hive: {partition-by: [p]}}")
                .append(
                    "  merged.flat: {topic: merged, format: tsv, columns: {p: int, noise: bigint}}");
        Topic topic = new Topic(mirror, "merged").create(1)) {
      Run run = mirror.start("run");
      for (int commit = 1; commit <= 14; commit++) {
        topic.send(0, random.longs(1000).mapToObj(noise -> "1\t" + noise).toArray(String[]::new));
        mirror.awaitRows(run, "t", commit * 1000L);
        mirror.awaitRows(run, "flat", commit * 1000L);
      }
      for (String table : List.of("t", "flat")) {
        List<Long> sizes =
            mirror.hiveFiles(table, "TRUE").stream().map(file -> file.toFile().length()).toList();
        assertThat(sizes)
            .hasSizeLessThan(10)
            .allMatch(size -> size < 80 << 10)
            .filteredOn(size -> size < 32 << 10)
            .hasSizeLessThan(4);
        assertThat(mirror.inBoth("SELECT COUNT(*), COUNT(DISTINCT noise) FROM @." + table))
            .containsExactly("14000|14000");
      }

      run.terminate().exits(0);
      mirror.hive("ALTER TABLE @.t DROP PARTITION (p = 1)");
      mirror.sync();
      assertThat(mirror.hive("SHOW PARTITIONS @.t").rows()).as("dropped by the user").isEmpty();
      mirror.start("replay", "--table", "merged.t", "--from", "earliest").exits(0);
      assertThat(mirror.inBoth("SELECT COUNT(*) FROM @.t"))
          .as("its files were still there")
          .containsExactly("14000");
    }
  }
}
