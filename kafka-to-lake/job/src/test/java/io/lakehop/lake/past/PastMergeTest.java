package io.lakehop.lake.past;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.commit.Stager;
import io.lakehop.iceberg.parquet.DataFileRows;
import io.lakehop.iceberg.table.StoredCut;
import io.lakehop.iceberg.table.TableFiles;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.table.LocalLake;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.lake.write.OffsetSet;
import io.lakehop.lake.write.TableWriter;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.Target;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.state.SourceSample;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kept rows and history on a real catalog, against a plain model of a MySQL table. */
class PastMergeTest {
  private static final int KEYS = 8;
  private static final TableSchema SCHEMA =
      ((SourceTopic.Captured) LocalLake.mirror("", ValueType.Kind.INT)).versions().get(0);

  private final List<TopicRecord> topic = new ArrayList<>();
  private final Map<Integer, Version> present = new TreeMap<>();
  private final Map<Integer, String> deleted = new TreeMap<>();
  private final List<String> ended = new ArrayList<>();
  @TempDir Path folder;
  private LocalLake lake;
  private int generation;
  private long firstOffset;
  private long startedAt;
  private long time = 1_000_000;
  private long sentAt = System.currentTimeMillis();

  private record Version(int n, long from) {}

  @BeforeEach
  void open() throws IOException {
    lake = LocalLake.in(folder, "tables: {db.t: {history: true, deletes: keep}}");
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private void send(String operation, int id, Integer n) {
    byte[] key = "{\"id\":%d}".formatted(id).getBytes(UTF_8);
    byte[] row = n == null ? null : "{\"id\":%d,\"n\":%d}".formatted(id, n).getBytes(UTF_8);
    TopicRecord.Event event =
        new TopicRecord.Event(
            operation,
            "binlog.1:" + time,
            Long.toString(time / 1000),
            Long.toString(time % 1000),
            null);
    topic.add(new TopicRecord(topic.size(), sentAt, 1, key, row, event));
  }

  /** Commits a transaction, in which a key may change many times. Null is a delete. */
  private void transact(Random random) {
    time += 1000;
    Map<Integer, Integer> after = new HashMap<>();
    present.forEach((id, version) -> after.put(id, version.n));
    for (int change = random.nextInt(4); change >= 0; change--) {
      int id = random.nextInt(KEYS);
      Integer n = after.containsKey(id) && random.nextInt(3) == 0 ? null : random.nextInt(3);
      send(n == null ? "d" : after.containsKey(id) ? "u" : "c", id, n);
      after.compute(id, (same, old) -> n);
    }
    for (int id = 0; id < KEYS; id++) {
      change(id, after.get(id));
    }
  }

  private void change(int id, Integer n) {
    Version old = present.get(id);
    if (Objects.equals(old == null ? null : old.n, n)) {
      return;
    }
    if (old != null) {
      ended.add("%d %d %d %d".formatted(id, old.n, old.from, time));
    }
    present.compute(id, (same, any) -> n == null ? null : new Version(n, time));
    deleted.compute(id, (same, any) -> n == null ? "%d %d %d".formatted(id, old.n, time) : null);
  }

  private void beginGeneration() {
    time += 1000;
    generation++;
    firstOffset = topic.size();
    startedAt = time;
  }

  private void readAgain() {
    present.forEach((id, version) -> send("r", id, version.n));
  }

  private TargetTable target(boolean isHistory) {
    Feed feed =
        new Feed(
            "topic",
            "id",
            "g" + generation,
            Mode.MIRROR,
            1,
            List.of(firstOffset),
            List.of((long) topic.size()),
            false,
            true,
            null,
            startedAt,
            null);
    return TargetTable.of(
        lake.config(),
        lake.lake(),
        new SourceTopic.Captured(List.of(SCHEMA), feed),
        new Target(Store.ICEBERG, isHistory),
        SourceSample.NONE);
  }

  /** Commits all that a table lacks, as an attempt of hop 2 would. */
  private Table catchUp(boolean isHistory, boolean startsOver) throws IOException {
    TargetTable target = target(isHistory);
    TableProvisioner provisioner = new TableProvisioner(lake.lake());
    Table table =
        startsOver
            ? provisioner.startOver(target.rows(), target.feed())
            : provisioner.prepare(target.rows(), target.feed());
    try (Committer committer =
        new Committer(table, target.rows(), target.feed(), folder, Committer.NO_JOB)) {
      List<Long> held = committer.begin().orElseThrow();
      TableWriter writer =
          TableWriter.of(lake.config(), lake.lake(), target, table, List.of(), new OffsetSet());
      writer.add(
          new Fetched.Records(
              target,
              0,
              held.get(0),
              topic.size(),
              topic.subList(held.get(0).intValue(), topic.size())));
      Stager stager =
          PastMerge.stagers(lake.lake(), target, false, () -> Duration.ofDays(7)).begin(committer);
      ChangeBatch batch = writer.flush().orElseThrow();
      if (stager.previews(batch.ranges())) {
        stager.preview(batch);
      }
      stager.add(batch);
      committer.finish(
          held,
          target.feed().endOffsets(),
          stager.finish(),
          new StoredCut(time, "", time / 1000, true, 0));
    }
    return table;
  }

  private static List<String> rows(Table table, String... columns) throws IOException {
    List<String> rows = new ArrayList<>();
    for (FileScanTask task : TableFiles.plan(table.newScan())) {
      DataFileRows.read(
          table,
          task.file(),
          DataFileRows.deleted(table, task.file(), task.deletes()),
          table.schema(),
          (row, position) ->
              rows.add(
                  Stream.of(columns)
                      .map(
                          name ->
                              String.valueOf(
                                  row.get(
                                      TableLayout.positionOf(table.schema(), name), Object.class)))
                      .collect(Collectors.joining(" "))));
    }
    return rows;
  }

  private void assertBothEqualTheModel(boolean startsOver) throws IOException {
    List<String> versions = new ArrayList<>(ended);
    List<String> kept = new ArrayList<>(deleted.values());
    present.forEach(
        (id, version) -> {
          versions.add("%d %d %d null".formatted(id, version.n, version.from));
          kept.add("%d %d null".formatted(id, version.n));
        });
    assertThat(rows(catchUp(true, startsOver), "id", "n", "_valid_from", "_valid_to"))
        .containsExactlyInAnyOrderElementsOf(versions);
    assertThat(rows(catchUp(false, startsOver), "id", "n", "_deleted_at"))
        .containsExactlyInAnyOrderElementsOf(kept);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void bothFollowTransactionsReadsTruncatesAndRebuilds(int seed) throws IOException {
    Random random = new Random(seed);
    for (int commit = 0; commit < 20; commit++) {
      IntStream.range(0, random.nextInt(4)).forEach(any -> transact(random));
      int event = commit == 0 ? -1 : random.nextInt(6);
      if (event == 0) {
        beginGeneration();
        List.copyOf(present.keySet()).forEach(id -> change(id, null));
      } else if (event == 1) {
        beginGeneration();
        readAgain();
      } else if (event == 2) {
        readAgain();
      }
      IntStream.range(0, random.nextInt(4)).forEach(any -> transact(random));
      assertBothEqualTheModel(event == 3);
    }
  }

  @Test
  void aTransactionThatIsMergedInPartsMakesOneVersion() throws IOException {
    send("r", 1, 0);
    time += 5;
    send("u", 1, 1);
    send("c", 2, 1);
    catchUp(true, false);
    send("u", 1, 2);
    send("d", 2, null);

    assertThat(rows(catchUp(true, false), "id", "n", "_valid_from", "_valid_to"))
        .containsExactlyInAnyOrder("1 0 1000000 1000005", "1 2 1000005 null");
  }

  @Test
  void versionsWithOneTimeKeepTheirOrder() throws IOException {
    for (int n = 0; n < 3; n++) {
      send("r", 1, n);
    }

    assertThat(rows(catchUp(true, false), "n", "_valid_from", "_valid_to"))
        .containsExactlyInAnyOrder("0 1000000 1000001", "1 1000001 1000002", "2 1000002 null");
  }

  @Test
  void theHistorySaysWhereKafkaMayHaveCompactedVersions() throws IOException {
    send("c", 1, 0);
    assertThat(catchUp(true, false).properties()).doesNotContainKey(PastMerge.MISSING_UNTIL);
    time = 2_000_000;
    sentAt -= Duration.ofDays(8).toMillis();
    send("u", 1, 1);
    time = 3_000_000;
    sentAt = System.currentTimeMillis();
    send("u", 1, 2);

    Table history = catchUp(true, false);

    assertThat(rows(history, "n", "_gap_before"))
        .containsExactlyInAnyOrder("0 false", "1 true", "2 false");
    assertThat(history.properties()).containsEntry(PastMerge.MISSING_UNTIL, "1970-01-01T00:00:02Z");
  }

  @Test
  void aRowWhoseTombstoneKafkaHasLostEndsWhenTheTopicIsReadAgain() throws IOException {
    send("c", 1, 0);
    send("c", 2, 0);
    catchUp(false, false);
    topic.set(0, topic.get(1));

    assertThat(rows(catchUp(false, true), "id", "_deleted_at"))
        .containsExactlyInAnyOrder("1 1001000", "2 null");
  }
}
