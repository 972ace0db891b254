package io.lakehop.lake.tag;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.CutTags;
import io.lakehop.iceberg.table.StoredCut;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.lake.replay.HopWatch;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.TagSchedule;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.TableCut;
import io.lakehop.model.text.Output;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.util.Tasks;
import org.jspecify.annotations.Nullable;

/** Waits for each table's snapshot of one cut, and tags it as it comes. */
final class TagRun {
  private static final Duration PAUSE = Duration.ofMillis(100);

  /** A table is loaded when hop 2 has reported on it, and otherwise only this often. */
  private static final Duration RELOAD = Duration.ofSeconds(5);

  private static final int MOST_RETRIES = 10;

  private final Config config;
  private final Lake lake;
  private final ControlLog log;
  private final CutChoice choice;
  private final TagSchedule.Tag tag;
  private final List<TaggedTable> replaced;
  private final List<TaggedTable> tagged = new ArrayList<>();

  /** The {@code replaced} tables lose their tag of this name just before the first one gets it. */
  TagRun(
      Config config,
      Lake lake,
      ControlLog log,
      CutChoice choice,
      TagSchedule.Tag tag,
      List<TaggedTable> replaced) {
    this.config = config;
    this.lake = lake;
    this.log = log;
    this.choice = choice;
    this.tag = tag;
    this.replaced = new ArrayList<>(replaced);
  }

  /** Whether this run has put the tag on any table. */
  boolean hasTagged() {
    return !tagged.isEmpty();
  }

  /** Gives the outcome for each of the tables, which were all live at the cut. */
  List<TagReport.Table> tag(List<TaggedTable> tables, HopWatch hopTwo, Instant deadline)
      throws IOException {
    List<TagReport.Table> outcomes = new ArrayList<>();
    Set<TaggedTable> waiting = new LinkedHashSet<>(tables);
    Map<TaggedTable, Optional<LakeState>> seen = new HashMap<>();
    Instant reloadAt = Instant.now().plus(RELOAD);
    while (true) {
      String givenUp =
          hopTwo.isDown()
              ? "It has not reached the cut, and kafka-to-lake is not running. Start that, and run this command again."
              : Instant.now().isAfter(deadline)
                  ? "It has not reached the cut within --timeout. Run this command again to go on waiting."
                  : null;
      for (TaggedTable table : List.copyOf(waiting)) {
        Optional<LakeState> report = log.lakeState(table.source(), table.target());
        if (!report.equals(seen.put(table, report)) || givenUp != null) {
          TagReport.Table outcome = attempt(table, report.orElse(null), givenUp);
          if (outcome != null) {
            outcomes.add(outcome);
            waiting.remove(table);
          }
        }
      }
      if (waiting.isEmpty()) {
        return outcomes;
      }
      if (Instant.now().isAfter(reloadAt)) {
        reloadAt = Instant.now().plus(RELOAD);
        seen.clear();
        System.err.printf(
            "Waiting for %s to reach the cut.%n", Output.count(waiting.size(), "table"));
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  /** Null while the table may yet come to the cut. The report must be older than this call. */
  private TagReport.@Nullable Table attempt(
      TaggedTable target, @Nullable LakeState report, @Nullable String givenUp) throws IOException {
    TableCut cut = choice.of(target.source()).orElseThrow();
    Table table = target.find(lake).orElse(null);
    if (table != null && !choice.isAsked()) {
      target.giveFirstSnapshot(table, cut, Path.of(config.stateDir()));
    }
    Snapshot snapshot = table == null ? null : choice.snapshotIn(table, cut).orElse(null);
    if (table != null && snapshot != null) {
      return put(target, table, snapshot);
    }
    if ((report != null && report.writer() != null && report.writer().cut() >= cut.number())
        || (table != null
            && StoredCut.of(table).filter(last -> last.number() > cut.number()).isPresent())) {
      return failed(
          target,
          "It has no exact snapshot at the cut: it was being rebuilt, Kafka may have compacted its records, or the snapshot has expired.");
    }
    Problem problem =
        report == null || report.isAt(LakeState.Stage.WRITING) ? null : report.problem();
    if (problem != null && (givenUp != null || !problem.code().isRetryable())) {
      return failed(target, "It is blocked. " + problem.message());
    }
    return givenUp == null ? null : failed(target, givenUp);
  }

  private TagReport.Table put(TaggedTable target, Table table, Snapshot snapshot) {
    if (!replaced.isEmpty()) {
      replaced.forEach(this::removeTag);
      replaced.clear();
      table.refresh();
    }
    boolean isNew = !table.refs().containsKey(tag.name());
    if (isNew) {
      CutTags.put(
          table, snapshot, choice.time(), List.of(tag), target.destination().options().upkeep());
    }
    SnapshotRef ref = table.refs().get(tag.name());
    if (ref == null) {
      return failed(target, "Its upkeep must have erased the values of that time by now.");
    }
    if (!isAt(table, tag.name(), snapshot)) {
      tagged.forEach(this::removeTag);
      throw LakehopException.setup(
          Output.printable(
              "Something else has just given lake table %s the tag %s, at another cut, so this run has taken its own back."
                  .formatted(target.destination().place(), tag.name())));
    }
    if (isNew) {
      tagged.add(target);
    }
    return outcome(target, ref.snapshotId(), null);
  }

  /** Whether a tag names a snapshot's cut. Table maintenance repeats a cut in later snapshots. */
  static boolean isAt(Table table, String name, Snapshot snapshot) {
    return StoredCut.of(table.snapshot(name))
        .filter(StoredCut::isExact)
        .map(StoredCut::number)
        .equals(StoredCut.of(snapshot).map(StoredCut::number));
  }

  private void removeTag(TaggedTable target) {
    Tasks.foreach(target)
        .retry(MOST_RETRIES)
        .onlyRetryOn(CommitFailedException.class)
        .run(
            same ->
                same.find(lake)
                    .filter(table -> table.refs().containsKey(tag.name()))
                    .ifPresent(table -> table.manageSnapshots().removeTag(tag.name()).commit()));
  }

  private static TagReport.Table failed(TaggedTable target, String problem) {
    return outcome(target, null, problem);
  }

  private static TagReport.Table outcome(
      TaggedTable target, @Nullable Long snapshot, @Nullable String problem) {
    return new TagReport.Table(
        target.source().toString(), target.destination().place().toString(), snapshot, problem);
  }
}
