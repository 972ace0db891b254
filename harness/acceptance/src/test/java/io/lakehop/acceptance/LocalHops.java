package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.state.LakeState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.awaitility.Awaitility;

/** Each hop as a process of the {@code lakehop} command. */
final class LocalHops implements Hops {
  private static final String CAPTURE = "cdc-to-kafka";
  private static final String APPLY = "kafka-to-lake";
  private static final TableName ORDERS = new TableName(FaultStack.NAME, "orders");

  private final FaultStack stack;
  private final Mirror mirror;
  private final Random random;
  private final Map<String, Run> runs = new HashMap<>();

  LocalHops(FaultStack stack, Random random) {
    this.stack = stack;
    this.mirror = stack.mirror;
    this.random = random;
    start(CAPTURE);
    start(APPLY);
  }

  private Run start(String hop) {
    return runs.put(hop, mirror.startWith("-XX:TieredStopAtLevel=1 -Xverify:none -Xms512m", hop));
  }

  @Override
  public List<Fault> faults() {
    List<Fault> faults = new ArrayList<>();
    for (String hop : List.of(CAPTURE, APPLY)) {
      faults.add(new Fault("kill " + hop, () -> kill(hop)));
      faults.add(new Fault("freeze " + hop, () -> freeze(hop)));
      faults.add(new Fault("second " + hop, () -> start(hop).exits(1)));
    }
    faults.add(new Fault("no state", this::loseState));
    faults.add(new Fault("full disk", this::fillDisk));
    faults.add(new Fault("pause past the transaction timeout", this::pause));
    faults.add(new Fault("lost tombstones", this::outstayTombstones));
    return faults;
  }

  private void kill(String hop) {
    runs.get(hop).close();
    start(hop);
  }

  private void loseState() throws IOException {
    runs.values().forEach(Run::close);
    Files.move(mirror.folder.resolve("state"), mirror.folder.resolve("state-" + System.nanoTime()));
    start(CAPTURE);
    start(APPLY);
  }

  /**
   * Freezes a hop and starts a successor. The frozen process wakes only when the table metadata
   * that it knew is gone, and must then exit.
   */
  private void freeze(String hop) {
    runs.get(hop).signal("STOP");
    try (Run frozen = start(hop)) {
      for (int round = 0; round < (hop.equals(APPLY) ? 6 : 1); round++) {
        mirror.awaitCaughtUp(this::until);
      }
      frozen.signal("CONT");
      frozen.exits(1);
    }
  }

  /** Limits both hops' files to a few bytes for a while, so some files are left half written. */
  private void fillDisk() {
    String limit = List.of("0", "700", "3000").get(random.nextInt(3));
    runs.values().forEach(run -> run.limitFiles(limit));
    // The stream goes on, so only a disk that is really full keeps its table still.
    Supplier<List<List<Long>>> offsets =
        () -> mirror.reports("numbers").stream().map(LakeState::offsets).toList();
    until(
        () -> {
          List<List<Long>> before = offsets.get();
          Thread.sleep(3_000);
          return offsets.get().equals(before);
        });
    runs.values().forEach(run -> run.limitFiles("unlimited"));
  }

  /** Freezes hop 1 within a Kafka transaction, until the broker has aborted the transaction. */
  private void pause() {
    Run run = runs.get(CAPTURE);
    String id = FaultStack.NAME + "." + CAPTURE;
    try (Admin admin = mirror.kafka().admin()) {
      Supplier<String> state =
          () ->
              mirror
                  .kafka()
                  .get(admin.describeTransactions(List.of(id)).description(id))
                  .state()
                  .name();
      until(
          () -> {
            run.signal("CONT");
            run.until(() -> state.get().equals("ONGOING"));
            run.signal("STOP");
            Flink.until(() -> state.get().startsWith("COMPLETE"));
            return state.get().equals("COMPLETE_ABORT");
          });
    }
    run.signal("CONT");
  }

  /** Hop 2 stays away until Kafka has really dropped a delete that it has not read. */
  private void outstayTombstones() {
    runs.remove(APPLY).close();
    String id = stack.mysql().query("SELECT MIN(id) FROM faults.orders").get(0).get(0);
    stack.mysql().run("DELETE FROM faults.orders WHERE id = " + id);
    mirror.awaitCaptured(this::until);
    try (Topic topic = new Topic(mirror, TopicNames.of(FaultStack.NAME, ORDERS))) {
      topic.set("min.compaction.lag.ms", "0");
      topic.set("delete.retention.ms", "500");
      topic.set("min.cleanable.dirty.ratio", "0.001");
      topic.set("segment.ms", "1000");
      until(
          () ->
              mirror.records(ORDERS).stream()
                  .noneMatch(
                      record -> new String(record.key(), UTF_8).equals("{\"id\":" + id + "}")));
      // The rebuild itself must not outlast the tombstones.
      topic.set("min.compaction.lag.ms", "604800000");
      topic.set("segment.ms", "604800000");
      start(APPLY);
      mirror.awaitCaughtUp(this::until);
      topic.set("delete.retention.ms", "604800000");
    }
  }

  /**
   * Asserts that a lasting outage ends a hop with its cause. Few restarts are allowed, so that the
   * outage soon counts as lasting.
   */
  void assertALastingOutageEndsIt() {
    runs.values().forEach(Run::close);
    mirror.replace(
        "flink: {",
        "flink: {restart-strategy.exponential-delay.attempts-before-reset-backoff: 2, ");
    start(CAPTURE);
    start(APPLY);
    mirror.awaitCaughtUp(this::until);
    stack.killMetastore();
    runs.get(APPLY)
        .until(
            () ->
                runs.get(APPLY).err().contains("Can't reach a Hive metastore")
                    || runs.get(APPLY).err().contains("will try again"));
    stack.killMySql();
    assertThat(runs.get(CAPTURE).exits(1).err())
        .contains("will try again")
        .containsPattern("error: .*MySQL at 127.0.0.1");
    if (mirror.read().requireLake().requireIceberg().type().equals("hive")) {
      assertThat(runs.get(APPLY).exits(1).err())
          .contains("will try again")
          .containsPattern("error: .*(metastore|catalog)");
    } else {
      // Iceberg does without the metastore, so hop 2 stays.

      assertThat(runs.get(APPLY).terminate().exits(1).err())
          .contains("is blocked. In Hive: Can't reach a Hive metastore")
          .doesNotContain("will try again");
    }
  }

  @Override
  public void until(Callable<Boolean> condition) {
    Awaitility.await()
        .atMost(Run.PATIENCE)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .failFast(() -> runs.values().forEach(Run::assertAlive))
        .until(condition);
  }

  @Override
  public Path log() {
    return mirror.folder.resolve("state/logs/" + APPLY + ".log");
  }

  @Override
  public void close() {
    runs.values().forEach(Run::close);
  }
}
