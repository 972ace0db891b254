package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.acceptance.Transfers.Ddl;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/**
 * The lake shows only states that MySQL had, under transfers, random DDL, backlogs and crashes.
 * {@link CutCheck} has the rules. {@code -Dseed} and {@code -Drounds} vary the run.
 */
class WholeTransactionsTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int ROUNDS = Integer.getInteger("rounds", Suite.isFull() ? 6 : 3);
  private static final String NAME = "transfers";
  private static final String HOP_1 = "cdc-to-kafka";
  private static final String HOP_2 = "kafka-to-lake";

  private final Random random = new Random(new SplittableRandom(SEED).nextLong());
  private final Map<String, Run> hops = new HashMap<>();
  private final Deque<Ddl> kinds = new ArrayDeque<>();
  private Mirror mirror;
  private Transfers transfers;
  private CutCheck check;

  private enum Round {
    BACKLOG,
    KILL_HOP_1,
    KILL_HOP_2
  }

  @Test
  void everySnapshotIsAStateThatMySqlHad() throws Exception {
    try (MySqlHistory history =
            new MySqlHistory(
                Servers.mysql(), NAME, List.of("steady", "altered"), List.of("journal"));
        Mirror pipeline =
            new Mirror(NAME, Servers.mysql(), NAME)
                .withHive()
                .inLake("tags: hour")
                .append("tables: {transfers.journal: {mode: changelog, targets: [iceberg]}}");
        CutCheck cuts = new CutCheck(pipeline, history)) {
      mirror = pipeline;
      check = cuts;
      transfers = new Transfers(history, random.nextLong());
      start(HOP_1);
      start(HOP_2);
      mirror.awaitCaughtUp(this::transferUntil);
      Deque<Round> rounds = new ArrayDeque<>();
      for (int number = 0; number < ROUNDS; number++) {
        play(next(rounds, Round.values()));
        mirror.awaitCaughtUp(this::transferUntil);
        CompletableFuture<Void> tagged = check.tag("round-" + number);
        transferUntil(tagged::isDone);
        tagged.join();
        check.assertRight(1);
      }
      mirror.awaitCaughtUp(hops.get(HOP_2));
      check.assertRightAndCurrent(0);
      assertThat(check.fewestStates()).isGreaterThan(2 * ROUNDS);
    }
  }

  /** Takes each value once, in a random order, before any comes again. */
  private <T> T next(Deque<T> left, T[] all) {
    if (left.isEmpty()) {
      List<T> shuffled = new ArrayList<>(List.of(all));
      Collections.shuffle(shuffled, random);
      left.addAll(shuffled);
    }
    return left.remove();
  }

  private void play(Round round) {
    if (round == Round.BACKLOG) {
      hops.remove(HOP_2).terminate().exits(0);
    }
    for (int step = 0; step < (round == Round.BACKLOG ? 4 : 2); step++) {
      transfers.alter("altered", next(kinds, Ddl.values()));
      transfers.alter("steady", false);
      transfers.alter("journal", true);
      transferFor(random.nextInt(1_200));
      check.askForCut();
      transferFor(random.nextInt(800));
      if (step == 0 && (round == Round.KILL_HOP_1 || round == Round.KILL_HOP_2)) {
        String hop = round == Round.KILL_HOP_1 ? HOP_1 : HOP_2;
        hops.get(hop).close();
        start(hop);
        // The hop finds this DDL in its backlog.
        transfers.alter("altered", true);
      }
      transferUntil(check::hasCuts);
    }
    if (round == Round.BACKLOG) {
      start(HOP_2);
    }
  }

  private void start(String hop) {
    hops.put(hop, mirror.start(hop));
  }

  private void transferFor(long millis) {
    long end = System.nanoTime() + Duration.ofMillis(millis).toNanos();
    transferUntil(() -> System.nanoTime() - end > 0);
  }

  private void transferUntil(Callable<Boolean> condition) {
    Awaitility.await()
        .atMost(Run.PATIENCE)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(30))
        .until(
            () -> {
              hops.values().forEach(Run::assertAlive);
              transfers.transfer();
              return condition.call();
            });
  }
}
