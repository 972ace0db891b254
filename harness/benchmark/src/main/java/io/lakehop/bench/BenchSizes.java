package io.lakehop.bench;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.load.shop.KeyDistribution;
import io.lakehop.load.shop.Mix;
import io.lakehop.load.shop.Traffic;
import io.lakehop.model.error.LakehopException;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The amounts of data, load and repetition in a benchmark, checked against their limits.
 *
 * @param parallelism null to use the config's, or the default
 */
public record BenchSizes(
    int rows,
    int shards,
    int tables,
    int statementRows,
    int transactionRows,
    int clicks,
    int rate,
    Duration duration,
    int runs,
    @Nullable Integer parallelism) {

  public BenchSizes {
    check("--rows", rows, 2_000_000_000);
    check("--shards", shards, 10_000);
    check("--tables", tables, 10_000);
    check("--transaction-rows", transactionRows, 10_000);
    check("--statement-rows", statementRows, transactionRows);
    check("--clicks", clicks, 2_000_000_000);
    check("--rate", rate, 1_000_000);
    check("--duration, in seconds,", duration.toSeconds(), 3600);
    check("--runs", runs, 99);
    check("--parallelism", requireNonNullElse(parallelism, 1), 64);
  }

  /**
   * Only whole commands are verified by {@code verify}. Other runs keep a few numbers for each row.
   */
  void checkRowsFitInMemory() {
    if (rows > 30_000_000) {
      throw LakehopException.usage(
          "Only whole commands take over 30000000 --rows. Give fewer, or --only scale.");
    }
  }

  private static void check(String option, long value, long most) {
    if (value < 1 || value > most) {
      throw LakehopException.usage(
          String.format(Locale.ROOT, "%s can't be %d. Give 1 to %d.", option, value, most));
    }
  }

  Duration warmUp() {
    return Duration.ofSeconds((duration.toSeconds() + 1) / 2);
  }

  /** Only updates, spread uniformly over the orders. */
  Traffic traffic(boolean onTheClock) {
    return new Traffic(
        new Mix(0, 1, 0),
        KeyDistribution.UNIFORM,
        2,
        transactionRows,
        statementRows,
        true,
        onTheClock);
  }
}
