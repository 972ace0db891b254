package io.lakehop.load.shop;

import io.lakehop.model.error.LakehopException;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** How updates and deletes choose their rows. */
public enum KeyDistribution {
  UNIFORM,
  /** The n-th newest row is taken 1/n as often as the newest. */
  RECENT,
  /** The n-th hottest row is taken 1/n as often as the hottest. They lie all over the table. */
  ZIPF;

  private static final long PRIME = 2_147_483_647;
  private static final double LN_2 = Math.log(2);

  public static KeyDistribution parse(String text) {
    return Stream.of(values())
        .filter(keys -> keys.name().equalsIgnoreCase(text.strip()))
        .findFirst()
        .orElseThrow(
            () ->
                LakehopException.usage(
                    "--keys can't be '%s'. Give uniform, recent or zipf.".formatted(text)));
  }

  /**
   * Draws a row's index, from 0 to {@code count - 1}.
   *
   * @param firstCount the rows at the start, among which the hot rows stay as the table grows
   */
  long draw(RandomGenerator random, long count, long firstCount) {
    return switch (this) {
      case UNIFORM -> random.nextLong(count);
      case RECENT -> count - rank(random, count);
      case ZIPF -> {
        long index = rank(random, count) - 1;
        long scattered = Math.min(count, firstCount);
        yield index < scattered ? Math.floorMod(index * PRIME, scattered) : index;
      }
    };
  }

  /** A log-uniform draw gives k the weight ln(1 + 1/k), which rejection corrects to 1/k. */
  private static long rank(RandomGenerator random, long count) {
    while (true) {
      long rank = Math.min(count, (long) Math.pow(count + 1.0, random.nextDouble()));
      if (random.nextDouble() * rank * Math.log1p(1.0 / rank) <= LN_2) {
        return rank;
      }
    }
  }
}
