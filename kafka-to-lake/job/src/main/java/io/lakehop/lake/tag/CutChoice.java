package io.lakehop.lake.tag;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.kafka.control.KeptCuts;
import io.lakehop.lake.replay.HopWatch;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.CutRequest;
import io.lakehop.model.state.TableCut;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * The cut at which a tag goes.
 *
 * @param isAsked whether the cut answers a request, so that hop 2 commits every live table at it.
 *     Otherwise it is the last cut of a hop 1 that is not running
 */
record CutChoice(Cut cut, boolean isAsked) {
  private static final Duration PAUSE = Duration.ofMillis(50);
  private static final Duration CLOCK_SLACK = Duration.ofHours(1);

  /** A cut after all that MySQL has committed, or else the last one if hop 1 is not running. */
  static CutChoice now(KafkaClients clients, ControlLog log, HopWatch hopOne, Instant deadline) {
    return (hopOne.isRunning() ? ask(clients, log, hopOne, deadline) : Optional.<Cut>empty())
        .map(answer -> new CutChoice(answer, true))
        .orElseGet(() -> new CutChoice(log.lastCut().orElseThrow(), false));
  }

  /**
   * Hop 1 sees only the latest request. It has taken up any that is not in the log yet after this
   * call began, so the answer to any such request will do.
   */
  private static Optional<Cut> ask(
      KafkaClients clients, ControlLog log, HopWatch hopOne, Instant deadline) {
    Optional<CutRequest> earlier = log.refresh().cutRequest();
    CutRequest own = new CutRequest(UUID.randomUUID().toString());
    Set<String> fresh = new HashSet<>(Set.of(own.id()));
    List<Cut> answers = new ArrayList<>();
    log.onCut(
        cut -> {
          if (!log.cutRequest().equals(earlier)) {
            fresh.add(log.cutRequest().orElseThrow().id());
          }
          if (answers.isEmpty() && cut.request().filter(fresh::contains).isPresent()) {
            answers.add(cut);
          }
        });
    try (ControlWriter writer = new ControlWriter(clients)) {
      writer.report(own);
      writer.flush();
    }
    while (!hopOne.isDown() && answers.isEmpty()) {
      if (Instant.now().isAfter(deadline)) {
        Problem problem = hopOne.status().problem();
        throw LakehopException.setup(
            "No table was tagged: cdc-to-kafka has not caught up with MySQL within --timeout. "
                + (problem == null ? "Give it longer." : problem.message()));
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    return answers.stream().findFirst();
  }

  /**
   * The cut of this number, if it was asked for and is still kept. MySQL's clock showed {@code
   * time}.
   */
  static Optional<CutChoice> askedEarlier(
      KafkaClients clients, Cut latest, long number, long time) {
    List<Cut> found = new ArrayList<>();
    if (latest.number() == number) {
      found.add(latest);
    } else {
      KeptCuts.read(
          clients,
          Math.max(0, time - CLOCK_SLACK.toMillis()),
          latest,
          cut -> {
            if (cut.number() == number) {
              found.add(cut);
            }
          });
    }
    return found.stream()
        .filter(cut -> cut.request().isPresent())
        .findFirst()
        .map(cut -> new CutChoice(cut, true));
  }

  /** The snapshot that equals the MySQL table at the cut, if the table has one. */
  Optional<Snapshot> snapshotIn(Table table, TableCut own) {
    return isAsked
        ? TaggedTable.committedAt(table, cut.number())
        : TaggedTable.unchangedUntil(table, own);
  }

  /** MySQL's clock at the cut, or hop 1's while that is unknown. */
  long time() {
    return cut.mark().time() > 0 ? cut.mark().time() : cut.writtenAt();
  }
}
