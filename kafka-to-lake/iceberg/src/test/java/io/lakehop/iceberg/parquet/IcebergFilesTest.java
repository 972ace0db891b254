package io.lakehop.iceberg.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import io.lakehop.iceberg.storage.LocalDisk;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Files;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalInputFile;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ContentFileUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Our files against those that Iceberg's own writer makes of the same rows. */
class IcebergFilesTest {
  private static final List<String> TYPES =
      List.of(
          "boolean",
          "int",
          "long",
          "float",
          "double",
          "decimal(9,2)",
          "decimal(18,0)",
          "decimal(38,10)",
          "date",
          "timestamp",
          "timestamptz",
          "string",
          "binary");
  private static final Schema SCHEMA =
      new Schema(
          Stream.concat(
                  Stream.of(Types.NestedField.required(100, "id", Types.LongType.get())),
                  IntStream.range(0, TYPES.size())
                      .mapToObj(
                          i ->
                              Types.NestedField.optional(
                                  i + 1, "c" + i, Types.fromPrimitiveString(TYPES.get(i)))))
              .toList());

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void rowsAndMetricsAreThoseOfIcebergsWriter(int seed) throws IOException {
    Random random = new Random(seed);
    Table table =
        table(
            Map.of(
                "write.parquet.compression-codec",
                List.of("zstd", "snappy", "gzip", "uncompressed").get(seed % 4),
                "write.parquet.page-row-limit",
                List.of("7", "700", "20000").get(seed % 3),
                "write.parquet.dict-size-bytes",
                seed % 2 == 0 ? "600" : "2097152",
                "write.parquet.row-group-size-bytes",
                seed % 5 == 0 ? "70000" : "33554432"));
    Schema schema = table.schema();
    List<StructLike> rows = rows(schema, seed == 1 ? 1 : 1 + random.nextInt(3_000), random);

    DataFile ours =
        write(
            IcebergFiles.rows(
                table,
                Files.localOutput(folder.resolve("ours").toFile()),
                schema,
                table.spec(),
                null),
            rows);
    DataFile theirs =
        write(
            Parquet.writeData(Files.localOutput(folder.resolve("theirs").toFile()))
                .forTable(table)
                .createWriterFunc(InternalWriter::createWriter)
                .build(),
            rows);

    List<String> read = new ArrayList<>();
    DataFileRows.read(
        table, ours, new RoaringBitmap(), schema, (row, position) -> read.add(text(row)));
    assertThat(read).isEqualTo(rows.stream().map(IcebergFilesTest::text).toList());
    for (DataFile file : List.of(ours, theirs)) {
      assertThat(readFlat(table, file, schema)).contains(read);
    }
    assertThat(metrics(ours)).isEqualTo(metrics(theirs));
    assertThat(ours.fileSizeInBytes()).isEqualTo(folder.resolve("ours").toFile().length());
    if (seed % 5 != 0) {
      assertThat(bounds("ours")).isEqualTo(bounds("theirs"));
    }
  }

  @Test
  void otherEncodingsAndWidenedColumnsAreLeftToIcebergsReader() throws IOException {
    Table table = table(Map.of());
    Schema schema = table.schema();
    List<StructLike> rows = rows(schema, 500, new Random(1));
    DataFile ours =
        write(
            IcebergFiles.rows(
                table,
                Files.localOutput(folder.resolve("ours").toFile()),
                schema,
                table.spec(),
                null),
            rows);
    DataFile deltas =
        write(
            Parquet.writeData(Files.localOutput(folder.resolve("deltas").toFile()))
                .forTable(table)
                .set("write.parquet.page-version", "v2")
                .createWriterFunc(InternalWriter::createWriter)
                .build(),
            rows);
    Schema added =
        table
            .updateSchema()
            .addColumn("late", Types.StringType.get())
            .deleteColumn("c3")
            .moveFirst("c11")
            .apply();
    Schema widened = table.updateSchema().updateColumn("c1", Types.LongType.get()).apply();

    assertThat(readFlat(table, ours, added)).isPresent();
    assertThat(readFlat(table, ours, widened)).isEmpty();
    assertThat(readFlat(table, deltas, schema)).isEmpty();
    for (DataFile file : List.of(ours, deltas)) {
      for (Schema columns : List.of(added, widened)) {
        List<String> expected = new ArrayList<>();
        List<String> read = new ArrayList<>();
        DataFileRows.read(
            table,
            file,
            RoaringBitmap.bitmapOf(7),
            columns,
            (row, position) -> expected.add(position + text(row)));
        DataFileRows.readUndecoded(
            table,
            file,
            RoaringBitmap.bitmapOf(7),
            columns,
            (row, position) -> read.add(position + text(row)));
        assertThat(read).hasSize(499).isEqualTo(expected);
      }
    }
  }

  private static Optional<List<String>> readFlat(Table table, DataFile file, Schema columns)
      throws IOException {
    try (CloseableIterator<StructLike> rows =
        FlatParquetReader.open(table.io().newInputFile(file), columns).orElse(null)) {
      return Optional.ofNullable(rows)
          .map(all -> Streams.stream(all).map(IcebergFilesTest::text).toList());
    }
  }

  @Test
  void deletesAreForTheirOneFile() throws IOException {
    Table table = table(Map.of());
    DataFile data =
        write(
            IcebergFiles.rows(
                table,
                Files.localOutput(folder.resolve("data").toFile()),
                table.schema(),
                table.spec(),
                null),
            rows(table.schema(), 1, new Random(1)));

    for (RoaringBitmap positions :
        List.of(
            RoaringBitmap.bitmapOf(0),
            RoaringBitmap.bitmapOf(3, 9),
            RoaringBitmap.bitmapOfRange(5, 45_000))) {
      DeleteFile deletes =
          IcebergFiles.deletes(
              table,
              Files.localOutput(folder.resolve("deletes" + positions.last()).toFile()),
              data,
              positions);

      assertThat(ContentFileUtil.referencedDataFileLocation(deletes)).isEqualTo(data.location());
      assertThat(deletes.recordCount()).isEqualTo(positions.getCardinality());
      assertThat((Object) DataFileRows.deleted(table, data, List.of(deletes))).isEqualTo(positions);
    }
  }

  @Test
  void aBloomFilterIsStillWritten() throws IOException {
    Table table = table(Map.of("write.parquet.bloom-filter-enabled.column.id", "true"));
    write(
        IcebergFiles.rows(
            table,
            Files.localOutput(folder.resolve("data").toFile()),
            table.schema(),
            table.spec(),
            null),
        rows(table.schema(), 10, new Random(1)));

    try (ParquetFileReader file =
        ParquetFileReader.open(new LocalInputFile(folder.resolve("data")))) {
      assertThat(file.getRowGroups().get(0).getColumns().get(0).getBloomFilterOffset())
          .isPositive();
    }
  }

  private Table table(Map<String, String> properties) {
    Configuration hadoop = new Configuration();
    hadoop.set("fs.file.impl", LocalDisk.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    return new HadoopTables(hadoop)
        .create(
            SCHEMA, PartitionSpec.unpartitioned(), properties, folder.resolve("table").toString());
  }

  /** Each column has ranges of NULLs, of one value, of a few and of any. */
  private static List<StructLike> rows(Schema schema, int count, Random random) {
    List<StructLike> rows =
        Stream.<StructLike>generate(() -> GenericRecord.create(schema)).limit(count).toList();
    IntStream.range(0, count).forEach(row -> rows.get(row).set(0, (long) row));
    for (int column = 1; column < schema.columns().size(); column++) {
      for (int row = 0; row < count; ) {
        int variety = List.of(1, 2, 5, 300, Integer.MAX_VALUE).get(random.nextInt(5));
        int nulls = random.nextInt(4) * random.nextInt(2);
        for (int end = Math.min(count, row + 1 + random.nextInt(1 << random.nextInt(12)));
            row < end;
            row++) {
          rows.get(row)
              .set(
                  column,
                  random.nextInt(3) < nulls
                      ? null
                      : value(
                          TYPES.get(column - 1), new SplittableRandom(random.nextInt(variety))));
        }
      }
    }
    return rows;
  }

  private static Object value(String type, SplittableRandom random) {
    double floating =
        random.nextInt(9) == 0
            ? List.of(Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY).get(random.nextInt(4))
            : random.nextGaussian();
    byte[] bytes = new byte[random.nextInt(30)];
    random.nextBytes(bytes);
    byte[] text = new String(bytes, ISO_8859_1).getBytes(UTF_8);
    return switch (type) {
      case "boolean" -> random.nextBoolean();
      case "int", "date" -> random.nextInt();
      case "float" -> (float) floating;
      case "double" -> floating;
      case "decimal(9,2)" -> BigDecimal.valueOf(random.nextInt(-999_999_999, 1_000_000_000), 2);
      case "decimal(18,0)" -> BigDecimal.valueOf(random.nextLong() / 10);
      case "decimal(38,10)" ->
          new BigDecimal(BigInteger.valueOf(random.nextInt()).shiftLeft(random.nextInt(90)), 10);
      case "string" ->
          random.nextBoolean() ? new String(text, UTF_8) : new Utf8Text(text, 0, text.length);
      case "binary" -> ByteBuffer.wrap(bytes);
      default -> random.nextLong();
    };
  }

  private static DataFile write(DataWriter<StructLike> writer, List<StructLike> rows)
      throws IOException {
    try (writer) {
      rows.forEach(writer::write);
    }
    return writer.toDataFile();
  }

  private static String text(StructLike row) {
    return IntStream.range(0, row.size())
        .mapToObj(column -> row.get(column, Object.class))
        .map(
            value ->
                value instanceof ByteBuffer bytes
                    ? HexFormat.of()
                        .formatHex(org.apache.iceberg.util.ByteBuffers.toByteArray(bytes))
                    : String.valueOf(value))
        .collect(joining("|"));
  }

  private static List<Object> metrics(DataFile file) {
    return List.of(
        file.recordCount(),
        file.valueCounts(),
        file.nullValueCounts(),
        file.nanValueCounts(),
        file.lowerBounds(),
        file.upperBounds());
  }

  /** Those in the footer, by which engines skip a row group. */
  private List<Object> bounds(String name) throws IOException {
    try (ParquetFileReader file =
        ParquetFileReader.open(new LocalInputFile(folder.resolve(name)))) {
      return file.getRowGroups().stream()
          .flatMap(group -> group.getColumns().stream())
          .<Object>map(ColumnChunkMetaData::getStatistics)
          .toList();
    }
  }
}
