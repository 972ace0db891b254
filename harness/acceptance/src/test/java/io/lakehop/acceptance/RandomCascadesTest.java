package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableState.Phase;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/**
 * Random histories of {@link RandomGraph}s, many at a time in one pipeline. {@code -Dgraphs=N} runs
 * so many, from {@code -Dseed} on, and {@code -Dserver} chooses the server.
 */
class RandomCascadesTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int GRAPHS = Integer.getInteger("graphs", 8);
  private static final int AT_ONCE = 50;
  private static final int STATEMENTS_PER_ROUND = 8;

  private final Database mysql =
      Servers.mysql(Flavor.valueOf(System.getProperty("server", "MARIADB")));
  private final List<GraphHistory> histories = new ArrayList<>();
  private final Random random = new Random(SEED);

  /** How hop 1 is stopped while it works on a round's changes. */
  private enum Fault {
    ABORTED_TRANSACTION,
    KILL,
    LOST_INDEXES,
    STOP_WHILE_HELD
  }

  @Test
  void noTableIsReadTwiceAndChangelogsHaveEachChange() throws Exception {
    for (long first = SEED; first < SEED + GRAPHS; first += AT_ONCE) {
      try (Mirror mirror =
          mirror("graphs" + first, first, Math.min(SEED + GRAPHS, first + AT_ONCE), 6)) {
        InProcess.catchUp(mirror);
        List<Fault> faults = new ArrayList<>(List.of(Fault.values()));
        Collections.shuffle(faults, random);
        for (Fault fault : faults) {
          survive(mirror, fault);
        }
        InProcess.catchUp(mirror);
        Map<String, List<ConsumerRecord<byte[], byte[]>>> topics = Topic.recordsOfAll(mirror);
        int changes = 0;
        for (GraphHistory history : histories) {
          for (String table : history.mirrored()) {
            TableState state =
                mirror.log().table(new TableName(history.database, table)).orElseThrow();
            assertThat(state.phase())
                .as("%s: %s", state.table(), state.note())
                .isEqualTo(Phase.LIVE);
            assertThat(state.counts().read())
                .as("rows read of %s", state.table())
                .isEqualTo(history.firstRows(table));
            List<ConsumerRecord<byte[], byte[]>> records =
                topics.getOrDefault(state.feed().topic(), List.of());
            if (table.startsWith("log_")) {
              changes += history.assertHasEachChange(table, records);
            } else {
              history.assertHasLatestRows(table, records);
            }
          }
        }
        assertThat(changes).isPositive();
        dropAll(mirror);
      }
    }
  }

  private Mirror mirror(String name, long firstSeed, long endSeed, int values) throws SQLException {
    for (long seed = firstSeed; seed < endSeed; seed++) {
      histories.add(
          new GraphHistory(mysql, name + "_" + seed, new RandomGraph(seed, values, true)));
    }
    return new Mirror(name, mysql, name + "_*")
        .replace("  user: cdc", "  user: cdc\n  exclude: ['*.hidden']")
        .append("tables: {'" + name + "_*.log_*': {mode: changelog}}");
  }

  private void advance() throws SQLException {
    for (int i = 0; i < STATEMENTS_PER_ROUND; i++) {
      for (GraphHistory history : histories) {
        history.advance();
      }
    }
  }

  private void survive(Mirror mirror, Fault fault) throws SQLException, IOException {
    String name = mirror.read().name();
    if (fault == Fault.KILL) {
      try (Run run = mirror.start("cdc-to-kafka")) {
        mirror.awaitCaptured(run::until);
        advance();
      }
      return;
    }
    if (fault != Fault.ABORTED_TRANSACTION) {
      FileUtils.deleteDirectory(mirror.folder.resolve("state").toFile());
    }
    advance();
    String plain = TopicGate.install(mirror);
    TopicGate.close(name, Duration.ofMillis(fault == Fault.ABORTED_TRANSACTION ? 0 : 4_500));
    try (Capture capture = InProcess.capture(mirror, false)) {
      if (fault == Fault.LOST_INDEXES) {
        mirror.awaitCaptured(condition -> InProcess.step(capture, condition));
      } else {
        // The first step commits, and the next few are too soon after it.
        AtomicInteger steps = new AtomicInteger(random.nextInt(2, 5));
        InProcess.step(capture, () -> steps.decrementAndGet() == 0);
      }
    }
    mirror.write(plain);
  }

  /**
   * Here a cascade may reach rows that are not read yet, or that a chunk under way has read before
   * it.
   */
  @Test
  void tablesThatAreLoadedUnderCascadesEndEqual() throws Exception {
    int atOnce = 4;
    for (long first = SEED; first < SEED + Math.max(atOnce, GRAPHS / 10); first += atOnce) {
      try (Mirror mirror =
          mirror("loading" + first, first, first + atOnce, 25)
              .replace("chunk-rows: 100000", "chunk-rows: 4")) {
        for (int run = 0; run < 2; run++) {
          long goal =
              run == 0
                  ? 50
                  : histories.stream()
                          .mapToLong(
                              history ->
                                  history.mirrored().stream().mapToLong(history::firstRows).sum())
                          .sum()
                      * 2
                      / 3;
          try (Capture capture = InProcess.capture(mirror, false)) {
            InProcess.step(
                capture,
                () -> {
                  for (GraphHistory history : histories) {
                    history.write();
                  }
                  List<TableState> states = mirror.log().tables();
                  return states.stream().mapToLong(state -> state.counts().read()).sum() > goal
                      || (!states.isEmpty()
                          && states.stream().noneMatch(state -> state.phase() == Phase.LOADING));
                });
          }
        }
        InProcess.catchUp(mirror);
        Map<String, List<ConsumerRecord<byte[], byte[]>>> topics = Topic.recordsOfAll(mirror);
        for (GraphHistory history : histories) {
          for (String table : history.mirrored()) {
            TableState state =
                mirror.log().table(new TableName(history.database, table)).orElseThrow();
            // A minimal row or a changed key, of a row that is not read yet, leaves a gap in a
            // changelog.
            if (!table.startsWith("log_") || state.phase() != Phase.BLOCKED) {
              history.assertHasLatestRows(
                  table, topics.getOrDefault(state.feed().topic(), List.of()));
            }
          }
        }
        dropAll(mirror);
      }
    }
  }

  private void dropAll(Mirror mirror) throws SQLException {
    for (GraphHistory history : histories) {
      history.close();
    }
    histories.clear();
    try (Admin admin = mirror.kafka().admin()) {
      mirror.kafka().get(admin.deleteTopics(Topic.namesOf(mirror)).all());
    }
  }
}
