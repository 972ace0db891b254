package io.lakehop.load.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class KeyDistributionTest {
  private static final int ROWS = 100;
  private static final int DRAWS = 400_000;

  private static long[] counts(KeyDistribution keys, int rows) {
    SplittableRandom random = new SplittableRandom(1);
    long[] counts = new long[rows];
    IntStream.range(0, DRAWS).forEach(draw -> counts[(int) keys.draw(random, rows, ROWS)]++);
    return counts;
  }

  @Test
  void theNthNewestRowIsTakenOneNthAsOftenAsTheNewest() {
    long[] counts = counts(KeyDistribution.RECENT, ROWS);

    for (int n : new int[] {2, 3, 10, ROWS}) {
      assertThat(counts[ROWS - n] * n).isCloseTo(counts[ROWS - 1], withinPercentage(8));
    }
  }

  @Test
  void zipfsHotRowsAreScatteredAndStayAsTheTableGrows() {
    assertThat(LongStream.of(counts(KeyDistribution.ZIPF, ROWS)).min().orElseThrow()).isPositive();
    assertThat(hottest(counts(KeyDistribution.ZIPF, ROWS)))
        .isEqualTo(hottest(counts(KeyDistribution.ZIPF, 3 * ROWS)))
        .isNotEqualTo(List.of(0, 1, 2, 3));
  }

  private static List<Integer> hottest(long[] counts) {
    return IntStream.range(0, counts.length)
        .boxed()
        .sorted(Comparator.comparingLong(row -> -counts[row]))
        .limit(4)
        .toList();
  }
}
