package io.lakehop.iceberg.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.Files;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class PositionReaderTest {
  private static final int ROWS = 60_000;
  private static final Schema COLUMNS =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "noise", Types.StringType.get()),
          Types.NestedField.optional(3, "label", Types.StringType.get()),
          Types.NestedField.optional(4, "price", Types.DecimalType.of(9, 2)),
          Types.NestedField.optional(5, "flag", Types.BooleanType.get()));

  @TempDir Path folder;
  private long bytesRead;

  private static List<Object> row(int id) {
    return Arrays.asList(
        (long) id,
        id % 7 == 0
            ? null
            : UUID.nameUUIDFromBytes(new byte[] {(byte) id, (byte) (id >> 8)}).toString(),
        id % 5 == 0 ? null : "label " + id % 11,
        BigDecimal.valueOf(-id, 2),
        id % 3 == 0);
  }

  /** A bloom filter has Iceberg's own writer make the file. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itGivesTheRowsAtAnyPositionsAndReadsLittleElse(boolean bloomFilter) throws IOException {
    Map<String, String> properties =
        new HashMap<>(
            Map.of(
                "write.parquet.page-row-limit",
                "500",
                "write.parquet.row-group-size-bytes",
                "600000"));
    if (bloomFilter) {
      properties.put("write.parquet.bloom-filter-enabled.column.id", "true");
    }
    Table table =
        new HadoopTables()
            .create(COLUMNS, PartitionSpec.unpartitioned(), properties, folder.toString());
    File file = folder.resolve("rows.parquet").toFile();
    try (DataWriter<StructLike> writer =
        IcebergFiles.rows(table, Files.localOutput(file), COLUMNS, table.spec(), null)) {
      for (int id = 0; id < ROWS; id++) {
        StructLike row = GenericRecord.create(COLUMNS);
        List<Object> values = row(id);
        IntStream.range(0, values.size()).forEach(column -> row.set(column, values.get(column)));
        writer.write(row);
      }
    }
    Random random = new Random(1);
    for (int count : new int[] {1, 2, 2, 3, 10, 10, 30, 500, ROWS}) {
      assertPicks(file, random.ints(count, 0, ROWS).toArray());
    }
    assertPicks(file, 0, 499, 500, 1500, ROWS - 1);
    bytesRead = 0;
    assertPicks(file, 7, 41_000);
    assertThat(bytesRead).isLessThan(file.length() / 15);
  }

  private void assertPicks(File file, int... positions) throws IOException {
    RoaringBitmap wanted = RoaringBitmap.bitmapOf(positions);
    List<List<Object>> rows = new ArrayList<>();
    PositionReader.read(
        counted(Files.localInput(file)),
        COLUMNS,
        wanted,
        row ->
            rows.add(
                IntStream.range(0, row.size())
                    .mapToObj(column -> row.get(column, Object.class))
                    .toList()));
    assertThat(rows).isEqualTo(wanted.stream().mapToObj(PositionReaderTest::row).toList());
  }

  private InputFile counted(InputFile file) {
    return new InputFile() {
      @Override
      public long getLength() {
        return file.getLength();
      }

      @Override
      public String location() {
        return file.location();
      }

      @Override
      public boolean exists() {
        return true;
      }

      @Override
      public SeekableInputStream newStream() {
        SeekableInputStream bytes = file.newStream();
        return new SeekableInputStream() {
          @Override
          public long getPos() throws IOException {
            return bytes.getPos();
          }

          @Override
          public void seek(long position) throws IOException {
            bytes.seek(position);
          }

          @Override
          public int read() throws IOException {
            bytesRead++;
            return bytes.read();
          }

          @Override
          public int read(byte[] into, int from, int length) throws IOException {
            int count = bytes.read(into, from, length);
            bytesRead += count;
            return count;
          }

          @Override
          public void close() throws IOException {
            bytes.close();
          }
        };
      }
    };
  }
}
