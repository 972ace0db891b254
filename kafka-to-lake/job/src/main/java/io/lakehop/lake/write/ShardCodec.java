package io.lakehop.lake.write;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.lake.decode.MirrorDecoder;
import io.lakehop.lake.decode.RowParser;
import io.lakehop.lake.table.MergedTopics;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.MergedTable;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** Reads the records of a merged mirror's shards. Its versions each stand for one of one shard. */
final class ShardCodec implements RowCodec {
  private final MergedTopics source;
  private final MirrorDecoder decoder;
  private final int[] originPositions;
  private final int shards;
  private final IdentityHashMap<TableSchema, Parsers> byLayout = new IdentityHashMap<>();
  private final @Nullable Reading[] lastUsed;

  private record Parsers(RowParser keys, MirrorDecoder.Reading rows) {}

  private record Reading(int version, Parsers parsers, List<String> origin) {}

  ShardCodec(MergedTopics source, Schema table) {
    TableSchema merged = source.merge().schema();
    this.source = source;
    this.decoder = new MirrorDecoder(List.of(), merged, table);
    this.originPositions =
        TableLayout.positionsOf(
            table,
            merged,
            merged.columns().subList(0, source.merge().head().originColumns().size()));
    this.shards = source.layouts().size();
    this.lastUsed = new Reading[shards];
  }

  /** Negative for a record that has no schema version. */
  static int versionOf(MergedTopics source, int shard, int schemaVersion) {
    long version = (long) schemaVersion * source.layouts().size() + shard;
    return schemaVersion < 0 || version > Integer.MAX_VALUE ? -1 : (int) version;
  }

  @Override
  public boolean knows(int version) {
    return version >= 0 && source.layouts().get(version % shards).containsKey(version / shards);
  }

  private Reading reading(int version) {
    int shard = version % shards;
    Reading reading = lastUsed[shard];
    if (reading == null || reading.version != version) {
      TableSchema layout = requireNonNull(source.layouts().get(shard).get(version / shards));
      reading =
          new Reading(
              version,
              byLayout.computeIfAbsent(layout, this::parsersOf),
              MergedTable.originOf(source.merge().shards().get(shard).table()));
      lastUsed[shard] = reading;
    }
    return reading;
  }

  private Parsers parsersOf(TableSchema layout) {
    List<Integer> key = Column.ids(source.merge().schema().keyColumns());
    List<Column> own = layout.keyColumns();
    return new Parsers(
        new RowParser(own, own.stream().mapToInt(column -> key.indexOf(column.id())).toArray()),
        decoder.reading(layout));
  }

  @Override
  public void readKey(int version, byte[] bytes, int from, int to, StructLike key)
      throws IOException {
    Reading reading = reading(version);
    reading.parsers.keys.parse(bytes, from, to, key);
    for (int i = 0; i < originPositions.length; i++) {
      key.set(key.size() - originPositions.length + i, reading.origin.get(i));
    }
  }

  @Override
  public void readRow(int version, byte[] bytes, int from, int to, StructLike row)
      throws IOException {
    Reading reading = reading(version);
    reading.parsers.rows.decode(bytes, from, to, row);
    for (int i = 0; i < originPositions.length; i++) {
      row.set(originPositions[i], reading.origin.get(i));
    }
  }
}
