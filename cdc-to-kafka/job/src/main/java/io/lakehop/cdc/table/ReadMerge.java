package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.progress.RecordTimes;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Operation;
import io.lakehop.model.state.OwedWork.Moment;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.snapshot.ReadTask;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.header.Header;

/**
 * Decides which of a task's rows are still as MySQL has them, when the binlog reader has passed all
 * that the task saw. A row whose key has changed since the task began was sent by the binlog. A row
 * that a cascade may have changed meanwhile is looked up.
 */
public final class ReadMerge {
  private static final int MOST_SUSPECTS = 200;

  private final CapturedTable table;
  private final List<EncodedRow> stillTrue = new ArrayList<>();
  private final List<EncodedRow> suspects = new ArrayList<>();

  public ReadMerge(CapturedTable table, List<EncodedRow> rows, ReadTask task) {
    this.table = table;
    IndexedRows index = task.sawCascade() ? table.rows().index() : null;
    int version = requireNonNull(table.schema()).version();
    for (EncodedRow row : rows) {
      if (task.isUnchanged(row.key())) {
        (index == null || index.terms(version, row.value()).stream().allMatch(task::isUnchanged)
                ? stillTrue
                : suspects)
            .add(row);
      }
    }
  }

  public List<EncodedRow> stillTrue() {
    return stillTrue;
  }

  public boolean hasSuspects() {
    return !suspects.isEmpty();
  }

  /** Whether the rows had better be read again together than one by one. */
  boolean hasManySuspects() {
    return suspects.size() > MOST_SUSPECTS
        || (hasSuspects() && !table.pending().hasRoomForLookups());
  }

  public void lookUpSuspects(Moment since) {
    suspects.forEach(row -> table.pending().suspect(table.lookupOf(row.key()), since));
  }

  /** Sends the rows at a position. {@code cause} is where the need to read them arose. */
  void send(BinlogPosition position, BinlogPosition cause, RecordTimes times) {
    long micros = times.ofRead();
    List<Header> headers = table.headers(Operation.READ, position, micros);
    stillTrue.forEach(row -> table.sendRead(row, headers));
    lookUpSuspects(new Moment(cause, micros));
  }
}
