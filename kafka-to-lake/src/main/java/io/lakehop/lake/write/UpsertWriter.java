package io.lakehop.lake.write;

import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Column;
import io.lakehop.contract.wire.RowHeaders;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.decode.MirrorDecoder;
import io.lakehop.lake.decode.RowParser;
import io.lakehop.lake.locate.Key;
import io.lakehop.lake.locate.KeyList;
import io.lakehop.lake.locate.KeyMaker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;

/**
 * Gathers the latest change to each key of a mirror, and writes them out as data files, in key
 * order. A key lives in one Kafka partition, so no other writer has it. A row that is replaced
 * before the flush is never parsed.
 */
final class UpsertWriter implements TableWriter {
  private static final int BYTES_PER_ENTRY = 280;

  private final Target target;
  private final DataFiles files;
  private final MirrorDecoder decoder;
  private final RowParser keyParser;
  private final GenericRecord keyRow;
  private final KeyMaker keys;
  private Map<Key, Latest> latest = new LinkedHashMap<>();
  private Map<Integer, Written.Stretch> stretches = new HashMap<>();
  private long bytes;

  private record Latest(Key key, StructLike keyRow, Fetched.Change change) {}

  UpsertWriter(Lake lake, Target target, Table table) {
    TableSchema schema = target.rows().schema();
    List<Column> key = schema.keyColumns();
    this.target = target;
    this.files = new DataFiles(lake, target.rows(), table);
    this.decoder = new MirrorDecoder(target.rows().earlier(), schema, files.schema());
    this.keyParser = new RowParser(key, IntStream.range(0, key.size()).toArray());
    this.keys = KeyMaker.of(table, schema);
    this.keyRow = GenericRecord.create(keys.schema());
  }

  @Override
  public Target target() {
    return target;
  }

  @Override
  public long bufferedBytes() {
    return bytes;
  }

  @Override
  public Optional<String> add(Fetched.Records records) {

    for (Fetched.Change change : records.changes()) {
      if (change.schemaVersion() == RowHeaders.EARLIER_GENERATION) {
        continue;
      }
      try {
        if (!decoder.knows(change.schemaVersion()) || change.key() == null) {
          throw new IOException("Lakehop did not write it");
        }
        keyParser.parse(change.key(), keyRow);
        Key key = keys.of(keyRow);
        latest.put(key, new Latest(key, keyRow.copy(), change));
      } catch (IOException e) {
        throw unreadable("Offset " + change.offset() + " of partition " + records.partition(), e);
      }
      bytes += BYTES_PER_ENTRY + change.bytes();
    }
    stretches.merge(
        records.partition(),
        new Written.Stretch(
            records.from(), records.to(), records.changes().size(), Written.Stretch.NO_TIME),
        Written.Stretch::then);
    return Optional.empty();
  }

  @Override
  public Optional<Written.Batch> flush() throws IOException {
    if (stretches.isEmpty()) {
      return Optional.empty();
    }
    KeyList deleted = new KeyList();
    List<Latest> rows = new ArrayList<>(latest.values());
    latest = new LinkedHashMap<>();
    rows.sort((one, other) -> KeyMaker.compare(other.key, other.keyRow, one.key, one.keyRow));
    while (!rows.isEmpty()) {
      Latest row = rows.remove(rows.size() - 1);
      int version = row.change.schemaVersion();
      byte[] json = row.change.value();
      if (json == null) {
        deleted.add(row.key);
      } else {
        parse(version, json);
        files.add(row.key, 0, () -> parse(version, json));
      }
    }
    Written.Batch batch =
        new Written.Batch(
            target,
            stretches,
            new Written.Changes(files.finish(), deleted),
            Written.Changes.none());
    stretches = new HashMap<>();
    bytes = 0;
    return Optional.of(batch);
  }

  private void parse(int version, byte[] json) {
    try {
      decoder.decode(version, json, files.row());
    } catch (IOException e) {
      throw unreadable("A record", e);
    }
  }

  private TableProblem unreadable(String which, IOException cause) {
    return new TableProblem(
        "%s in topic %s can't be applied: %s. Keep other producers off the topic, and run %s."
            .formatted(
                which, target.feed().topic(), cause.getMessage(), target.table().resyncCommand()));
  }

  @Override
  public void abandon() {
    files.abandon();
  }
}
