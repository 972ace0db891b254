package io.lakehop.model.state;

import io.lakehop.model.position.BinlogPosition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What hop 1 must still do for a table that flows, besides a snapshot.
 *
 * @param since where the oldest of this work arose
 * @param held null unless the table's changes wait in the binlog for a row index
 * @param lookups rows to read from MySQL one by one
 * @param missedCascade whether a cascade may have changed those rows, and so their children too
 * @param doubtedKeys the names of foreign keys under which the topic may hold orphans
 * @param fillVersion rows of an earlier schema version are to be sent again; 0 if none are
 */
public record OwedWork(
    Moment since,
    @Nullable Held held,
    List<Lookup> lookups,
    boolean missedCascade,
    List<String> doubtedKeys,
    int fillVersion) {
  /** A position, with MySQL's time there in epoch microseconds. */
  public record Moment(BinlogPosition position, long micros) {
    public static Moment earlier(@Nullable Moment one, Moment other) {
      return one == null || !other.position.hasReached(one.position) ? other : one;
    }
  }

  /**
   * The first change that waits: the rows event with this number, in the transaction at a moment.
   */
  public record Held(Moment from, int event) {
    public boolean covers(BinlogPosition position, int number) {
      int order = position.compareTo(from.position);
      return order > 0 || (order == 0 && number >= event);
    }
  }

  /** The rows that have these values, as JSON, in the columns with these ids. */
  public record Lookup(List<Integer> columns, List<String> values) {}

  OwedWork withoutValues() {
    return new OwedWork(since, held, List.of(), missedCascade, doubtedKeys, fillVersion);
  }
}
