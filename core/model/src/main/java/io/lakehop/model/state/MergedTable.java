package io.lakehop.model.state;

import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A table that hop 2 makes of several {@link Shard}s. Its columns are in {@link SchemaVersion}s.
 *
 * @param id changes when the table begins again with no shards, as for another mode
 * @param generation changes when its lake tables must be built again from the shards' topics
 * @param firstVersion earlier schema versions belong to another id
 */
public record MergedTable(
    TableName table, String id, String generation, Mode mode, boolean hasServers, int firstVersion)
    implements ControlRecord, Serializable {
  public static final List<String> ORIGIN = List.of("_server", "_database", "_table");

  public static MergedTable begun(
      TableName table, Mode mode, boolean hasServers, int firstVersion) {
    String id = UUID.randomUUID().toString();
    return new MergedTable(table, id, id, mode, hasServers, firstVersion);
  }

  public MergedTable rebuilt() {
    return new MergedTable(table, id, UUID.randomUUID().toString(), mode, hasServers, firstVersion);
  }

  /** The names of the columns that tell which shard a row is of. */
  public List<String> originColumns() {
    return ORIGIN.subList(hasServers ? 0 : 1, ORIGIN.size());
  }

  /** A shard's values in the {@link #originColumns}. */
  public static List<String> originOf(TableName shard) {
    return Stream.of(shard.server(), shard.database(), shard.table())
        .filter(Objects::nonNull)
        .toList();
  }
}
