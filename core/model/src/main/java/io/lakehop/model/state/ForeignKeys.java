package io.lakehop.model.state;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table's cascading foreign keys as of hop 1's resume point. The table may be an unmirrored
 * parent.
 *
 * @param versioned whether the table is system-versioned, and so logs its deletes as updates
 * @param denied whether the user may not see the table, so that its keys are unknown
 * @param since the position from which the keys are known to be these; null if they are not known
 */
public record ForeignKeys(
    TableName table,
    List<ForeignKey> keys,
    boolean versioned,
    boolean denied,
    @Nullable BinlogPosition since)
    implements ControlRecord {
  public ForeignKeys knownSince(@Nullable BinlogPosition position) {
    return new ForeignKeys(table, keys, versioned, denied, position);
  }

  public boolean areKnownAt(BinlogPosition position) {
    return since != null && position.hasReached(since);
  }
}
