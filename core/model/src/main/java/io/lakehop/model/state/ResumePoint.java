package io.lakehop.model.state;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where hop 1 resumes: always between two MySQL transactions.
 *
 * @param server identifies the server that the position belongs to
 * @param fileCreated the epoch second in which the position's binlog file was created, which tells
 *     it from a later file of the same name; 0 while unknown
 * @param gtids the transactions that have been read, as the server spells them; null if some had no
 *     GTID
 * @param repeatsUntil after a failover, the position up to which the new server's binlog may repeat
 *     transactions that have been read
 * @param preparedXa the tables of each XA transaction that is yet to commit
 */
public record ResumePoint(
    String server,
    BinlogPosition position,
    long fileCreated,
    @Nullable String gtids,
    @Nullable BinlogPosition repeatsUntil,
    Map<String, List<TableName>> preparedXa)
    implements ControlRecord {
  /** A resume point with no prepared XA transaction and nothing to skip. */
  public static ResumePoint at(String server, BinlogPosition position, @Nullable String gtids) {
    return new ResumePoint(server, position, 0, gtids, null, Map.of());
  }
}
