package io.lakehop.iceberg.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class KeyMakerTest {
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "a", Types.StringType.get()),
          Types.NestedField.required(2, "b", Types.StringType.get()));

  /**
   * If it did not, a file that holds a key could be passed over, and the row would appear twice.
   */
  @Property(seed = "1")
  void rankFollowsIcebergsOrderOfText(@ForAll String one, @ForAll String other) {
    assertFollows(Comparators.charSequences().compare(one, other), one, other);
  }

  @Property(seed = "1")
  void rankFollowsIcebergsOrderOfBytes(@ForAll byte[] one, @ForAll byte[] other) {
    assertFollows(
        Comparators.unsignedByteArrays().compare(one, other),
        ByteBuffer.wrap(one),
        ByteBuffer.wrap(other));
  }

  @Property(seed = "1")
  void rankFollowsTheOrderOfDecimals(@ForAll BigDecimal one, @ForAll BigDecimal other) {
    assertFollows(one.compareTo(other), one, other);
  }

  private static void assertFollows(int order, Object one, Object other) {
    assertThat(Long.compare(KeyMaker.rank(one), KeyMaker.rank(other)))
        .isIn(0, Integer.signum(order));
  }

  @Test
  void columnsDoNotRunTogether() throws IOException {
    KeyMaker keys = new KeyMaker(SCHEMA.columns(), false);
    GenericRecord row = GenericRecord.create(SCHEMA);
    assertThat(keys.of(row.copy("a", "xy", "b", "")))
        .isNotEqualTo(keys.of(row.copy("a", "x", "b", "y")))
        .isEqualTo(keys.of(row.copy("a", "xy", "b", "")));
  }
}
