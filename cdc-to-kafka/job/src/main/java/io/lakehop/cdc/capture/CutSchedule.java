package io.lakehop.cdc.capture;

import io.lakehop.cdc.progress.MarkTracker;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.kafka.publish.CutWriter;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.CutRequest;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.binlog.BinlogListener;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts at each commit, and also just before the first transaction of each quarter hour. */
final class CutSchedule {
  private final CutWriter writer;
  private final MarkTracker marks;
  private final TableRegistry tables;
  private @Nullable Asked asked;

  /** A request, and the end of the binlog when it was seen. */
  private record Asked(CutRequest request, BinlogPosition end) {}

  CutSchedule(CutWriter writer, MarkTracker marks, TableRegistry tables) {
    this.writer = writer;
    this.marks = marks;
    this.tables = tables;
  }

  /** A transaction begins at this position, and none of its changes has been sent yet. */
  void begin(BinlogListener.Commit commit, BinlogPosition position) {
    long millis = marks.begin(commit, position) / 1000;
    if (writer.endsQuarterHour(millis)) {
      marks.times().raiseTo(Cut.quarterHourOf(millis) * 1000);
      writer.cut(this::states, marks.next(position), null);
    }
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
    writer.cut(this::states, marks.next(position), answered);
    asked = answered == null ? asked : null;
  }

  /** Sends the tables' states with no mark, which would vouch for the position. */
  void sendStates() {
    writer.send(this::states);
  }

  private List<TableState> states() {
    return tables.all().stream().map(CapturedTable::stateToSend).toList();
  }
}
