package io.lakehop.iceberg.parquet;

import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * How a parquet file is laid out.
 *
 * @param level that of the codec; null for its default
 * @param boundBytes longer bounds of a column are cut short in the footer
 */
public record FileOptions(
    CompressionCodecName codec,
    @Nullable String level,
    long rowGroupBytes,
    int pageBytes,
    int pageRows,
    int dictionaryBytes,
    int boundBytes) {
  public FileOptions {
    if (rowGroupBytes < 1 || pageBytes < 1 || pageRows < 1 || dictionaryBytes < 1) {
      throw new IllegalArgumentException(
          "the sizes of row groups, pages and dictionaries must be above 0");
    }
  }
}
