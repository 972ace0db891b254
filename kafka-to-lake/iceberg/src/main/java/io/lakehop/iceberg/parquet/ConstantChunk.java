package io.lakehop.iceberg.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Collections;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;

/** A column that has the same text in every row, as the path in a file of position deletes does. */
final class ConstantChunk extends ColumnChunk {
  private final byte[] utf8;
  private final PageBuffer one = new PageBuffer();

  ConstantChunk(PrimitiveType type, Target target, String text) {
    super(type, target, true);
    this.utf8 = text.getBytes(UTF_8);
    one.putInt(utf8.length);
    one.put(utf8, 0, utf8.length);
  }

  /** Only a page's first value takes space. */
  @Override
  int keep(Object value) {
    return values == 0 ? one.size + 1 : 1;
  }

  @Override
  void clear() {}

  @Override
  void bound(Statistics<?> statistics) {
    statistics.updateStats(Binary.fromConstantByteArray(utf8));
  }

  @Override
  void lookUp(Dictionary known, int[] ids) {
    Arrays.fill(ids, 0, values, known.idOf(one, 0, one.size));
  }

  @Override
  BytesInput plain() {
    return BytesInput.concat(Collections.nCopies(values, one.view()));
  }
}
