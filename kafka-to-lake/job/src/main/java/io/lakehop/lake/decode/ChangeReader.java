package io.lakehop.lake.decode;

import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.BinlogEnvelopes;
import io.lakehop.lake.format.ChangeFormat;
import io.lakehop.lake.format.SourceChange;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.model.config.RegistryConfig;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamSource;
import io.lakehop.model.config.TableGlob;
import io.lakehop.model.schema.TableName;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads the changes of one of a stream's tables from its records, and leaves out those of other
 * tables. Not thread-safe.
 */
public final class ChangeReader {
  private final ChangeFormat format;
  private final @Nullable TableGlob table;
  private final boolean isAlone;
  private final boolean mayNameTable;
  private final boolean refusesTruncate;
  private final @Nullable TableName ownName;
  private @Nullable TableName lastTaken;
  private boolean wasOfAnother;

  public ChangeReader(StreamConfig stream, @Nullable RegistryConfig registry) {
    StreamSource source = stream.source();
    this.format = ChangeFormat.of(stream, registry);
    this.table = source == null ? null : source.table();
    this.isAlone = source != null && source.isAlone();
    this.mayNameTable = BinlogEnvelopes.areOf(stream.format());
    this.refusesTruncate = stream.mergesTables() && stream.landing() == StreamConfig.Landing.MIRROR;
    this.ownName = stream.sourceTable() == null ? stream.table() : null;
  }

  public List<SourceChange> read(TopicRecord record) throws BadRecord {
    // Where tables share a topic, most records are another's, and need no reading.
    if (wasOfAnother && isLeftOut(record)) {
      return List.of();
    }
    List<SourceChange> changes;
    try {
      changes = format.read(record);
    } catch (BadRecord bad) {
      if (isLeftOut(record)) {
        return List.of();
      }
      throw bad;
    }
    wasOfAnother = !changes.isEmpty() && isOfAnother(changes.get(0).table());
    if (!wasOfAnother && refusesTruncate && !changes.isEmpty() && changes.get(0).row() == null) {
      throw new BadRecord(
          "it is a TRUNCATE of one of the tables that the mirror merges, and no row says which table it is of");
    }
    if (!wasOfAnother) {
      return changes;
    }
    if (isRefused(changes.get(0).table()) && changes.get(0).row() != null) {
      throw new BadRecord(
          "it is of table %s, and the earlier ones were of %s. Name one of them as `source-table`, or give the stream a glob for a name"
              .formatted(changes.get(0).table(), table));
    }
    return List.of();
  }

  private boolean isLeftOut(TopicRecord record) {
    TableName named = mayNameTable ? BinlogEnvelopes.tableOf(record.value()) : null;
    return isOfAnother(named) && !isRefused(named);
  }

  /** A table of the stream's own name shows that the one which was taken for it is another. */
  private boolean isRefused(@Nullable TableName other) {
    return isAlone || Objects.equals(other, ownName);
  }

  private boolean isOfAnother(@Nullable TableName named) {
    if (table == null || named == null || named.equals(lastTaken)) {
      return false;
    }
    lastTaken = table.matches(named) ? named : lastTaken;
    return !named.equals(lastTaken);
  }
}
