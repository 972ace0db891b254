package io.lakehop.lake.write;

import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Column;
import io.lakehop.contract.wire.RowHeaders;
import io.lakehop.lake.catalog.Layout;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.locate.Key;
import io.lakehop.lake.locate.KeyList;
import io.lakehop.lake.locate.KeyMaker;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the latest change to each key of a table, and writes them out as data files. A key lives
 * in one Kafka partition, so no other writer has it. A row that is replaced before the flush is
 * never parsed.
 */
final class TableWriter {
  private static final int BYTES_PER_ENTRY = 120;

  private final Target target;
  private final Table table;
  private final RowParser keyParser;
  private final StructLike keyRow;
  private final KeyMaker keys;
  private Map<Key, byte @Nullable []> latest = new LinkedHashMap<>();
  private Map<Integer, Written.Stretch> stretches = new HashMap<>();
  private long bytes;

  TableWriter(Target target, Table table) {
    List<Column> key = target.schema().keyColumns();
    this.target = target;
    this.table = table;
    this.keyParser = new RowParser(key, IntStream.range(0, key.size()).toArray());
    this.keys = new KeyMaker(Layout.fieldsOf(table.schema(), target.schema(), key));
    this.keyRow = GenericRecord.create(keys.schema());
  }

  Target target() {
    return target;
  }

  long bufferedBytes() {
    return bytes;
  }

  /**
   * Takes records in, and says whether more may follow. None may once the topic has moved on to a
   * schema that this generation does not have.
   *
   * @throws TableProblem for a record that hop 1 can't have written
   */
  boolean add(Fetched.Records records) {
    int version = target.schema().version();
    for (Fetched.Change change : records.changes()) {
      if (change.schemaVersion() > version) {
        return false;
      }
      if (change.schemaVersion() == RowHeaders.EARLIER_GENERATION) {
        continue;
      }
      try {
        if (change.schemaVersion() != version || change.key() == null) {
          throw new IOException("Lakehop did not write it");
        }
        keyParser.parse(change.key(), keyRow);
        latest.put(keys.of(keyRow), change.value());
      } catch (IOException e) {
        throw unreadable("Offset " + change.offset() + " of partition " + records.partition(), e);
      }
      bytes += BYTES_PER_ENTRY + (change.value() == null ? 0 : change.value().length);
    }
    stretches.merge(
        records.partition(),
        new Written.Stretch(records.from(), records.to(), records.changes().size()),
        (earlier, later) ->
            new Written.Stretch(earlier.from(), later.to(), earlier.records() + later.records()));
    return true;
  }

  Optional<Written.Batch> flush() throws IOException {
    if (stretches.isEmpty()) {
      return Optional.empty();
    }
    KeyList deleted = new KeyList();
    DataFiles files =
        new DataFiles(table, target.schema(), failure -> unreadable("A record", failure));
    for (Map.Entry<Key, byte @Nullable []> change : latest.entrySet()) {
      if (change.getValue() == null) {
        deleted.add(change.getKey());
      } else {
        files.add(change.getKey(), change.setValue(null));
      }
    }
    Written.Batch batch = new Written.Batch(target, stretches, files.finish(), deleted);
    latest = new LinkedHashMap<>();
    stretches = new HashMap<>();
    bytes = 0;
    return Optional.of(batch);
  }

  private TableProblem unreadable(String which, IOException cause) {
    return new TableProblem(
        "%s in topic %s can't be applied: %s. Keep other producers off the topic, and run %s."
            .formatted(
                which, target.feed().topic(), cause.getMessage(), target.table().resyncCommand()));
  }
}
