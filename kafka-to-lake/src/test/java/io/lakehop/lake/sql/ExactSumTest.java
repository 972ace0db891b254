package io.lakehop.lake.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class ExactSumTest {
  private static Object after(
      boolean isAverage, DataType values, List<?> added, List<?> retracted) {
    ExactSum function = new ExactSum(isAverage, values.getLogicalType());
    Row some = function.createAccumulator();
    Row others = function.createAccumulator();
    added.forEach(value -> function.accumulate(some, value));
    retracted.forEach(value -> function.retract(others, value));
    function.merge(some, List.of(others));
    return function.getValue(some);
  }

  @Test
  void aFloatThatWasRetractedLeavesNoTrace() {
    assertThat(
            after(
                false,
                DataTypes.DOUBLE(),
                List.of(1e20, 0.1, Double.NaN),
                List.of(1e20, Double.NaN)))
        .isEqualTo(0.1);
    assertThat(
            after(
                true,
                DataTypes.FLOAT(),
                List.of(1f, 2f, Float.NEGATIVE_INFINITY),
                List.of(Float.NEGATIVE_INFINITY)))
        .isEqualTo(1.5);
    assertThat(after(false, DataTypes.DOUBLE(), List.of(1.0, Double.NEGATIVE_INFINITY), List.of()))
        .isEqualTo(Double.NEGATIVE_INFINITY);
    assertThat(after(false, DataTypes.DOUBLE(), Arrays.asList(0.1, null), List.of(0.1))).isNull();
  }

  @Test
  void integersNeverWrapAround() {
    assertThat(after(false, DataTypes.INT(), List.of(2_000_000_000, 2_000_000_000), List.of()))
        .isEqualTo(4_000_000_000L);
    assertThat(after(true, DataTypes.BIGINT(), List.of(Long.MAX_VALUE, Long.MAX_VALUE), List.of()))
        .isEqualTo(Long.MAX_VALUE);
    assertThatThrownBy(
            () -> after(false, DataTypes.BIGINT(), List.of(Long.MAX_VALUE, 1L), List.of()))
        .hasMessageStartingWith("A SUM is too large for BIGINT");
  }

  @Test
  void anAverageHasFlinksTypeAndRounding() {
    assertThat(after(true, DataTypes.INT(), List.of(-80, -85), List.of())).isEqualTo(-82);
    assertThat(
            after(
                true,
                DataTypes.DECIMAL(5, 2),
                List.of(new BigDecimal("1.00"), new BigDecimal("0.50"), new BigDecimal("0.50")),
                List.of()))
        .isEqualTo(new BigDecimal("0.666667"));
  }
}
