package io.lakehop.lake.decode;

import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamFormat;
import java.util.Optional;
import org.apache.iceberg.StructLike;

/**
 * The fast path of a {@link StreamDecoder}, which fills a row straight from the bytes of an
 * ordinary record. Not thread-safe.
 */
interface FastRowReader {
  /**
   * Gives exactly the row that the general path would. It returns false for any other record, valid
   * or not.
   */
  boolean read(byte[] record, StructLike row);

  /** A reader that takes no record, unless the stream appends plain fields of JSON, CSV or TSV. */
  static FastRowReader of(StreamConfig stream, int[] positions) {
    boolean isPlain =
        stream.landing() == StreamConfig.Landing.APPEND
            && !stream.followsRecords()
            && stream.columns().stream().allMatch(FastRowReader::isPlain);
    if (isPlain && stream.format() == StreamFormat.JSON) {
      return new FastJsonReader(stream.columns(), positions);
    }
    return isPlain && stream.format().isDelimited()
        ? new FastDelimitedReader(stream, positions)
        : (record, row) -> false;
  }

  private static boolean isPlain(StreamColumn column) {
    return column.field().equals(Optional.of(column.name()))
        && column.clock() == null
        && !column.type().isNested()
        && column.form() != StreamColumn.Form.TIME_MICROS
        && column.form() != StreamColumn.Form.DECIMAL_BASE64;
  }
}
