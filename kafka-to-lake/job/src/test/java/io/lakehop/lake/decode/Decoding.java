package io.lakehop.lake.decode;

import io.lakehop.iceberg.parquet.Utf8Text;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.IcebergPartitioning;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.schema.Mode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;

/** A stream's decoder, and the row that it fills. */
public record Decoding(StreamDecoder decoder, StructLike row, int width) {
  static Decoding of(String format, String columns) {
    StreamConfig stream =
        read("streams: {a.b: {topic: t, format: %s, columns: {%s}}}".formatted(format, columns));
    Schema schema =
        TableLayout.of(
                new Destination(
                    new LakeTableId(Store.ICEBERG, "a", "b", null, List.of()),
                    "",
                    Mode.STREAM,
                    StreamShape.declared(stream).schema(stream),
                    List.of(),
                    stream.options(),
                    IcebergPartitioning.INSTANCE))
            .schema();
    return new Decoding(
        new StreamDecoder(stream, StreamShape.declared(stream), null, schema),
        GenericRecord.create(schema),
        stream.columns().size());
  }

  public static StreamConfig read(String yaml) {
    try {
      Path file = Files.createTempFile(Path.of("target"), "lakehop", ".yaml");
      return ConfigReader.read(Files.writeString(file, "name: test\n" + yaml)).streams().get(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The values of each row of a record. */
  List<List<Object>> rowsOf(byte[] record) throws BadRecord {
    List<List<Object>> rows = new ArrayList<>();
    try {
      decoder.decode(
          new TopicRecord(0, 0, 0, null, record, null), row, refill -> rows.add(values()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  List<Object> values() {
    return IntStream.range(0, width)
        .mapToObj(i -> row.get(i, Object.class))
        .map(value -> value instanceof Utf8Text ? value.toString() : value)
        .toList();
  }
}
