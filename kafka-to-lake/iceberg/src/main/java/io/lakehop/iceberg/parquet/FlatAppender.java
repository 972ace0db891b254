package io.lakehop.iceberg.parquet;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Adapts a {@link FlatParquetWriter} to Iceberg. Metrics come from the footer, except those of
 * floating-point columns, whose bounds in the footer can be NaN.
 */
final class FlatAppender implements FileAppender<StructLike> {
  private final FlatParquetWriter file;
  private final MetricsConfig config;
  private final Floating[] floating;
  private @Nullable ParquetMetadata footer;
  private long rows;

  private static final class Floating {
    final int position;
    final Types.NestedField field;
    long nulls;
    long nans;
    double least = Double.POSITIVE_INFINITY;
    double most = Double.NEGATIVE_INFINITY;

    Floating(int position, Types.NestedField field) {
      this.position = position;
      this.field = field;
    }

    void add(@Nullable Number value) {
      if (value == null) {
        nulls++;
      } else if (Double.isNaN(value.doubleValue())) {
        nans++;
      } else {
        least = Math.min(least, value.doubleValue());
        most = Math.max(most, value.doubleValue());
      }
    }

    FieldMetrics<?> metrics(long rows) {
      boolean bounded = nulls + nans < rows;
      return new FieldMetrics<>(
          field.fieldId(),
          rows,
          nulls,
          nans,
          bounded ? bound(least) : null,
          bounded ? bound(most) : null,
          field.type());
    }

    private Object bound(double value) {
      return field.type().equals(Types.FloatType.get()) ? (Object) (float) value : (Object) value;
    }
  }

  FlatAppender(FlatParquetWriter file, Schema schema, MetricsConfig config) {
    List<Types.NestedField> columns = schema.columns();
    this.file = file;
    this.config = config;
    this.floating =
        IntStream.range(0, columns.size())
            .filter(
                i ->
                    List.of(Types.FloatType.get(), Types.DoubleType.get())
                        .contains(columns.get(i).type()))
            .mapToObj(i -> new Floating(i, columns.get(i)))
            .toArray(Floating[]::new);
  }

  @Override
  public void add(StructLike row) {
    try {
      file.write(row);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    rows++;
    for (Floating column : floating) {
      column.add(row.get(column.position, Number.class));
    }
  }

  @Override
  public long length() {
    try {
      return file.bytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    if (footer == null) {
      footer = file.close();
    }
  }

  @Override
  public Metrics metrics() {
    return ParquetUtil.footerMetrics(
        requireNonNull(footer), Stream.of(floating).map(column -> column.metrics(rows)), config);
  }

  @Override
  public List<Long> splitOffsets() {
    return ParquetUtil.getSplitOffsets(requireNonNull(footer));
  }
}
