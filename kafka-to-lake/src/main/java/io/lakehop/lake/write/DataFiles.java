package io.lakehop.lake.write;

import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.lake.catalog.DataPaths;
import io.lakehop.lake.catalog.Layout;
import io.lakehop.lake.locate.Key;
import io.lakehop.lake.locate.KeyList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;

/**
 * Writes rows into one parquet file for each partition. Only a few files are open at once: the rows
 * of further partitions wait as JSON, and are written one partition after another at the end.
 */
final class DataFiles {
  private static final int MOST_OPEN = 16;

  private final Table table;
  private final Schema schema;
  private final RowParser parser;
  private final Function<IOException, TableProblem> unreadable;
  private final StructLike row;
  private final PartitionKey partition;
  private final Map<PartitionKey, Open> open = new LinkedHashMap<>();
  private final Map<PartitionKey, List<Map.Entry<Key, byte[]>>> waiting = new LinkedHashMap<>();

  private record Open(DataWriter<StructLike> writer, KeyList keys) {
    void write(Key key, StructLike row) {
      writer.write(row);
      keys.add(key);
    }

    Written.NewFile close() throws IOException {
      writer.close();
      return new Written.NewFile(writer.toDataFile(), keys);
    }
  }

  DataFiles(Table table, TableSchema source, Function<IOException, TableProblem> unreadable) {
    this.table = table;
    this.schema = table.schema();
    this.unreadable = unreadable;
    this.row = GenericRecord.create(schema);
    this.partition = new PartitionKey(table.spec(), schema);
    this.parser =
        new RowParser(
            source.columns(),
            Layout.fieldsOf(schema, source, source.columns()).stream()
                .mapToInt(schema.columns()::indexOf)
                .toArray());
  }

  void add(Key key, byte[] json) throws IOException {
    parse(json);
    partition.partition(row);
    Open file = open.get(partition);
    if (file == null && open.size() < MOST_OPEN) {
      PartitionKey own = partition.copy();
      file = create(own);
      open.put(own, file);
    }
    if (file != null) {
      file.write(key, row);
    } else {
      waiting
          .computeIfAbsent(partition.copy(), none -> new ArrayList<>())
          .add(Map.entry(key, json));
    }
  }

  List<Written.NewFile> finish() throws IOException {
    List<Written.NewFile> files = new ArrayList<>();
    for (Open file : open.values()) {
      files.add(file.close());
    }
    for (var rows : waiting.entrySet()) {
      Open file = create(rows.getKey());
      for (Map.Entry<Key, byte[]> change : rows.getValue()) {
        parse(change.getValue());
        file.write(change.getKey(), row);
      }
      files.add(file.close());
    }
    return files;
  }

  private void parse(byte[] json) {
    try {
      parser.parse(json, row);
    } catch (IOException e) {
      throw unreadable.apply(e);
    }
  }

  private Open create(PartitionKey key) throws IOException {
    DataWriter<StructLike> writer =
        Parquet.writeData(DataPaths.next(table, table.spec(), key, ""))
            .forTable(table)
            // By default parquet looks at a page's size only after 100 rows, however large they
            // are.
            .set(TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, "1")
            .withPartition(key)
            .createWriterFunc(InternalWriter::createWriter)
            .overwrite()
            .build();
    return new Open(writer, new KeyList());
  }
}
