package io.lakehop.lake.replay;

import static io.lakehop.lake.replay.ReplayPlan.refusal;
import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.consume.TopicCompaction;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.TableCut;
import io.lakehop.model.state.TableState;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * A MySQL table as of a commit time: its columns of then, and the offsets after its last
 * transaction by then.
 *
 * <p>DDL and changes outside the binlog have no record, so their time is known only to within one
 * of hop 1's commits. A time within that commit gives the table as it was before them.
 *
 * @param source has a generation of its own, so that no job takes a copy for the present table
 * @param note says why the point may be earlier than the time that was asked for
 */
record PointInTime(SourceTopic source, TableCut cut, @Nullable String note) {

  /** Throws a {@link TableProblem} if Kafka can't give the table as it was. */
  static PointInTime find(
      KafkaClients clients, Admin admin, ControlLog log, TableName table, Instant time) {
    Cut latest =
        log.serverOf(table)
            .lastCut()
            .orElseThrow(() -> refusal("cdc-to-kafka has not sent its rows yet."));
    CutsAround cuts = CutsAround.find(clients, latest, table, time);
    TableCut start = liveAt(cuts.before(), table, time);
    Feed then = start.feed();
    Feed now = requireNonNull(log.table(table).orElseThrow().feed());
    SourceTopic.Captured present = (SourceTopic.Captured) SourceTopic.of(log, table, now);
    if (!present.concealsAsIn(then.schemaVersion())) {
      throw refusal(
          "Its excluded or masked columns, or the hash key, have changed since %s, and a copy must not show what is concealed now."
              .formatted(time));
    }
    checkKept(clients, admin, then, now);

    TableState next = requireNonNull(cuts.after().tables().get(table));
    Feed later = requireNonNull(next.feed());
    Break change =
        next.phase() == TableState.Phase.LIVE && later.hasShapeOf(then)
            ? null
            : new Break(Instant.ofEpochMilli(cuts.after().previousTime()), next);
    TopicScan scan =
        TopicScan.of(
            clients,
            then.topic(),
            then.endOffsets(),
            later.generation().equals(then.generation())
                ? later.endOffsets()
                : later.firstOffsets(),
            record ->
                !record.time().isAfter(time)
                    && record.schemaVersion() == then.schemaVersion()
                    && (change == null || change.follows(record)));

    TopicScan.Change last = scan.last();
    boolean isSure = change == null || time.isBefore(change.notBefore);
    Instant reached = isSure ? time : last == null ? CutsAround.timeOf(cuts.before()) : last.time();
    Feed feed = then.endingAt(scan.ends());
    TableCut cut =
        new TableCut(
            start.number(),
            last == null ? start.position() : justPast(last.position()),
            reached.toEpochMilli(),
            start.writtenAt(),
            feed,
            true);
    String generation =
        "%s in version %d until %s"
            .formatted(then.generation(), then.schemaVersion(), Offsets.format(scan.ends()));
    String note =
        isSure
            ? null
            : "At about that time, and by %s, it was altered, truncated or dropped, or changed outside the binlog. The copy shows it before that, as of %s."
                .formatted(CutsAround.timeOf(cuts.after()), reached);
    PointInTime point = new PointInTime(present.asOf(feed.withGeneration(generation)), cut, note);
    if (point.mayBeCompacted(clients, admin)) {
      throw refusal(
          "Kafka may have compacted topic %s since %s: later changes are older than its min.compaction.lag.ms."
              .formatted(then.topic(), time));
    }
    return point;
  }

  /**
   * What ended a table's being live with its generation and schema version.
   *
   * @param notBefore the time of hop 1's commit before that
   * @param next the table's state after it
   */
  private record Break(Instant notBefore, TableState next) {
    /** Whether the record's whole transaction is known to have come before the break. */
    boolean follows(TopicScan.Change record) {
      if (record.time().isBefore(notBefore)) {
        return true;
      }
      // A block keeps no position, and can come in the middle of a transaction.
      return next.phase() != TableState.Phase.BLOCKED
          && (next.read() == null || !record.position().hasReached(next.read().cause()))
          && (next.owed() == null
              || next.phase() == TableState.Phase.LIVE
              || !record.position().hasReached(next.owed().since().position()))
          && (!next.mayLackRow()
              || next.uncheckedKeys() == null
              || !record.position().hasReached(next.uncheckedKeys().since()));
    }
  }

  /** A record tells where its transaction begins, but not where it ends. */
  private static BinlogPosition justPast(BinlogPosition start) {
    return new BinlogPosition(start.file(), start.offset() + 1);
  }

  private static TableCut liveAt(Cut cut, TableName table, Instant time) {
    TableState state = cut.tables().get(table);
    if (state == null) {
      throw refusal("Kafka has no cut of it as old as " + time + ".");
    }
    return cut.of(table)
        .filter(TableCut::isLive)
        .orElseThrow(
            () ->
                refusal(
                    "At %s it was %s, so its topic did not equal MySQL. Give a time at which it was live."
                        .formatted(time, state.phase().name().toLowerCase(Locale.ROOT))));
  }

  /** The plan of a changelog checks its start, since that can do without its oldest records. */
  private static void checkKept(KafkaClients clients, Admin admin, Feed then, Feed now) {
    TopicRange range = TopicRange.of(clients, admin, then).orElse(null);
    if (range == null || then.mode() != now.mode()) {
      throw refusal(
          "Topic %s was %s since that time."
              .formatted(then.topic(), range == null ? "deleted" : "given another mode"));
    }
    List<Long> needed = then.mode() == Mode.MIRROR ? then.firstOffsets() : then.endOffsets();
    if (Offsets.between(needed, range.oldest().subList(0, needed.size())) > 0) {
      throw refusal(
          "Kafka no longer has the records of that time: topic %s begins at %s."
              .formatted(then.topic(), Offsets.format(range.oldest())));
    }
  }

  /** Whether a later record may have replaced one that the copy needs. */
  boolean mayBeCompacted(KafkaClients clients, Admin admin) {
    TopicCompaction compaction = new TopicCompaction(clients, admin, source, cut.feed());
    return !compaction.isExact(cut, compaction::lag);
  }

  SourceSample sample() {
    return new SourceSample(
        cut.ends(), System.currentTimeMillis(), cut.time(), TableState.Phase.LIVE, true, true);
  }
}
