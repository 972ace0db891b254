package io.lakehop.lake.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.contract.error.TableProblem;
import java.math.BigInteger;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OverflowsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "x > 30 * 86400 * 1000",
        "4*1024*1024*1024",
        "SELECT * FROM t WHERE size-4 * 1024 /* KiB */ * 1024 * 1024 > 0",
        "'a''b' || (65536\n* 32768 * 0.5)",
        "3000000000 * 4000000000"
      })
  void aProductOfConstantsThatWouldWrapIsRefused(String sql) {
    assertThatThrownBy(() -> Overflows.checkConstants(sql)).hasMessageContaining("is too large");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "big * 86400 * 100000",
        "big * -86400 * 100000",
        "c30 * 86400000 * 100",
        "1.5 * 86400 * 100000",
        "86400 * 100000.0",
        "86400 * 1e6",
        "3000000000 * 4",
        "'65536 * 65536'",
        "`65536 * 65536`",
        "-- 65536 * 65536",
        "// 65536 * 65536",
        "1e-3 * 1000 * 10000000",
        "big * /* s */ 86400 * 100000",
        "/* 65536 * 65536 */"
      })
  void anyOtherIsLeftToFlink(String sql) {
    assertThatNoException().isThrownBy(() -> Overflows.checkConstants(sql));
  }

  @Test
  void anIntegerIsRightOrRefused() {
    Random random = new Random(1);
    for (int i = 0; i < 3000; i++) {
      int bits = 8 << random.nextInt(4);
      long left = random.nextLong() >> (Long.SIZE - bits + random.nextInt(2) * bits / 2);
      long right = random.nextLong() >> (Long.SIZE - bits + random.nextInt(2) * bits / 2);
      BigInteger first = BigInteger.valueOf(left);
      BigInteger second = BigInteger.valueOf(right);
      Map.of('+', first.add(second), '-', first.subtract(second), '*', first.multiply(second))
          .forEach(
              (operator, exact) -> {
                if (exact.bitLength() < bits) {
                  assertThat(Overflows.integer(left, operator, right, bits))
                      .isEqualTo(exact.longValue());
                } else {
                  assertThatThrownBy(() -> Overflows.integer(left, operator, right, bits))
                      .isInstanceOf(TableProblem.class);
                }
              });
    }
  }
}
