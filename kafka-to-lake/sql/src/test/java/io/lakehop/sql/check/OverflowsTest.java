package io.lakehop.sql.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.error.TableProblem;
import java.math.BigInteger;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OverflowsTest {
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
