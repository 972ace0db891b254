package io.lakehop.cdc.capture;

import io.lakehop.cdc.progress.MarkTracker;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.kafka.publish.CutWriter;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.CutRequest;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.binlog.BinlogListener;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts at each commit. It also cuts just before a transaction that changes a table, if that is the
 * first of a quarter hour, or the first since any table's phase, generation or schema has changed.
 */
final class CutSchedule {
  private static final Duration USUAL_PAUSE = Duration.ofMillis(250);
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(50);
  private static final int CUTS_PER_LAKE_COMMIT = 4;
  private static final Duration PAUSE_PER_TABLE = Duration.ofMillis(8);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(3);

  private final CutWriter writer;
  private final MarkTracker marks;
  private final TableRegistry tables;
  private @Nullable Asked asked;
  private @Nullable Begun begun;
  private long breaksCut;
  private long pause = USUAL_PAUSE.toNanos();

  /** A request, and the end of the binlog when it was seen. */
  private record Asked(CutRequest request, BinlogPosition end) {}

  /** A transaction that has changed no table yet, with its time in epoch milliseconds. */
  private record Begun(BinlogPosition position, long millis, boolean followsBreak) {}

  CutSchedule(CutWriter writer, MarkTracker marks, TableRegistry tables) {
    this.writer = writer;
    this.marks = marks;
    this.tables = tables;
  }

  void begin(BinlogListener.Commit commit, BinlogPosition position) {
    begun =
        new Begun(
            position,
            marks.begin(commit, position) / 1000,
            tables.lifecycle().breaks() != breaksCut);
  }

  /**
   * The transaction is about to change a table. Others don't count: on a lagging replica, a local
   * write to another table is hours ahead of the changes that are still to come.
   */
  void beforeChange() {
    Begun transaction = begun;
    begun = null;
    if (transaction == null) {
      return;
    }
    boolean endsQuarterHour = writer.endsQuarterHour(transaction.millis);
    if (endsQuarterHour) {
      marks.times().raiseTo(Cut.quarterHourOf(transaction.millis) * 1000);
    }
    if (endsQuarterHour || transaction.followsBreak) {
      cut(transaction.position, null);
    }
  }

  private void cut(BinlogPosition position, @Nullable CutRequest answered) {
    breaksCut = tables.lifecycle().breaks();
    writer.cut(this::states, marks.next(position), answered);
  }

  /** Takes up a request, unless it was answered or an earlier one still waits. */
  void ask(CutRequest request) {
    if (asked == null && !writer.hasAnswered(request)) {
      marks.sample();
      asked = new Asked(request, marks.end());
    }
  }

  /** Cuts at a position between two transactions. */
  void cut(BinlogPosition position) {
    CutRequest answered = asked != null && position.hasReached(asked.end) ? asked.request : null;
    cut(position, answered);
    asked = answered == null ? asked : null;
  }

  /** Cuts often enough that a lake with this commit interval finds a fresh cut. */
  void keepUpWith(long paceMillis) {
    pause =
        Math.max(
            SHORTEST_PAUSE.toNanos(),
            Math.min(
                USUAL_PAUSE.toNanos(),
                Duration.ofMillis(paceMillis).toNanos() / CUTS_PER_LAKE_COMMIT));
  }

  /**
   * The nanoseconds between commits. Each changed table costs a marker in Kafka, and a state that
   * every reader decodes.
   */
  long pause(boolean isBusy) {
    return Math.max(
        isBusy ? pause * 8 / 5 : pause,
        Math.min(LONGEST_PAUSE.toNanos(), writer.changedTables() * PAUSE_PER_TABLE.toNanos()));
  }

  /** Sends the tables' states with no mark, which would vouch for the position. */
  void sendStates() {
    writer.send(this::states);
  }

  private List<TableState> states() {
    tables.related().passOnStaleness();
    return tables.all().stream().map(CapturedTable::stateToSend).toList();
  }
}
