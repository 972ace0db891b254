package io.lakehop.sql.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.sql.check.ExactSum.Kind;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class ExactSumTest {
  private static Object after(Kind kind, DataType values, List<?> added, List<?> retracted) {
    ExactSum function = new ExactSum(kind, values.getLogicalType());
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
                Kind.SUM,
                DataTypes.DOUBLE(),
                List.of(1e20, 0.1, Double.NaN),
                List.of(1e20, Double.NaN)))
        .isEqualTo(0.1);
    assertThat(
            after(
                Kind.AVG,
                DataTypes.FLOAT(),
                List.of(1f, 2f, Float.NEGATIVE_INFINITY),
                List.of(Float.NEGATIVE_INFINITY)))
        .isEqualTo(1.5);
    assertThat(
            after(Kind.SUM, DataTypes.DOUBLE(), List.of(1.0, Double.NEGATIVE_INFINITY), List.of()))
        .isEqualTo(Double.NEGATIVE_INFINITY);
    assertThat(after(Kind.SUM, DataTypes.DOUBLE(), Arrays.asList(0.1, null), List.of(0.1)))
        .isNull();
  }

  @Test
  void integersNeverWrapAround() {
    assertThat(after(Kind.SUM, DataTypes.INT(), List.of(2_000_000_000, 2_000_000_000), List.of()))
        .isEqualTo(4_000_000_000L);
    assertThat(
            after(Kind.AVG, DataTypes.BIGINT(), List.of(Long.MAX_VALUE, Long.MAX_VALUE), List.of()))
        .isEqualTo(Long.MAX_VALUE);
    assertThatThrownBy(
            () -> after(Kind.SUM, DataTypes.BIGINT(), List.of(Long.MAX_VALUE, 1L), List.of()))
        .hasMessageStartingWith("The result of SUM is too large for BIGINT");
  }

  @Test
  void anAverageHasFlinksTypeAndRounding() {
    assertThat(after(Kind.AVG, DataTypes.INT(), List.of(-80, -85), List.of())).isEqualTo(-82);
    assertThat(
            after(
                Kind.AVG,
                DataTypes.DECIMAL(5, 2),
                List.of(new BigDecimal("1.00"), new BigDecimal("0.50"), new BigDecimal("0.50")),
                List.of()))
        .isEqualTo(new BigDecimal("0.666667"));
  }

  @Test
  void aSpreadForgetsAnOutlierToo() {
    assertThat(after(Kind.VAR_POP, DataTypes.DOUBLE(), List.of(1.0, 2.5, 1e12), List.of(1e12)))
        .isEqualTo(0.5625);
    assertThat(after(Kind.STDDEV_SAMP, DataTypes.INT(), List.of(1, 3, 5), List.of()))
        .isEqualTo(2.0);
    assertThat(after(Kind.VARIANCE, DataTypes.INT(), List.of(1), List.of())).isNull();
  }
}
