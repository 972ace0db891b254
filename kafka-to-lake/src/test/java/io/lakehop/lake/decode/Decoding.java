package io.lakehop.lake.decode;

import io.lakehop.contract.config.StreamConfig;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.Store;
import io.lakehop.lake.Configs;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Layout;
import io.lakehop.lake.catalog.Place;
import io.lakehop.lake.parquet.Utf8Text;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;

/** A stream's decoder, and the row that it fills. */
record Decoding(StreamDecoder decoder, StructLike row) {
  static Decoding of(String format, String columns) {
    StreamConfig stream =
        Configs.read(
                "streams: {a.b: {topic: t, format: %s, columns: {%s}}}".formatted(format, columns))
            .streams()
            .get(0);
    Schema schema =
        Layout.of(
                new Destination(
                    new Place(Store.ICEBERG, "a", "b", null, List.of()),
                    "",
                    Mode.STREAM,
                    StreamDecoder.schemaOf(stream),
                    List.of(),
                    stream.options()))
            .schema();
    return new Decoding(StreamDecoder.of(stream, schema), GenericRecord.create(schema));
  }

  List<Object> values() {
    return IntStream.range(0, decoder.columns.size())
        .mapToObj(i -> row.get(i, Object.class))
        .map(value -> value instanceof Utf8Text ? value.toString() : value)
        .toList();
  }
}
