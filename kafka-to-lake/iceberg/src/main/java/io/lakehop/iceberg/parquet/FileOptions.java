package io.lakehop.iceberg.parquet;

import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * A parquet file's settings. A null compression {@code level} means the codec's default. Column
 * bounds in the footer are truncated to {@code boundBytes}.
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
