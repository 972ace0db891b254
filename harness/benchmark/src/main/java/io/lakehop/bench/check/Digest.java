package io.lakehop.bench.check;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A checksum of rows that ignores their order: their count, and the sum of their hashes. */
public record Digest(long rows, long sum) {
  public static final Digest EMPTY = new Digest(0, 0);

  /** Accumulates a digest. It is not thread-safe. */
  static final class Adder {
    private long rows;
    private long sum;

    void add(long hash) {
      rows++;
      sum += hash;
    }

    Digest digest() {
      return new Digest(rows, sum);
    }
  }

  /** Takes the rows' hashes indexed by id, with 0 where there is no row. */
  public static Digest of(long[] hashes) {
    return new Digest(
        LongStream.of(hashes).filter(hash -> hash != 0).count(), LongStream.of(hashes).sum());
  }

  /** Hashes integers, two-place decimals, text and times in microseconds. It never gives 0. */
  static long hash(int width, IntFunction<@Nullable Object> cells) {
    long hash = 1;
    for (int column = 0; column < width; column++) {
      Object cell = cells.apply(column);
      if (cell instanceof CharSequence text) {
        for (int at = 0; at < text.length(); at++) {
          hash = (hash + text.charAt(at)) * 0x100000001B3L;
        }
      } else if (cell instanceof Number number) {
        hash +=
            number instanceof BigDecimal amount
                ? amount.movePointRight(2).longValueExact()
                : number.longValue();
      } else {
        hash = ~hash;
      }
      hash = (hash ^ (hash >>> 31)) * 0xBF58476D1CE4E5B9L;
      hash = (hash ^ (hash >>> 29)) * 0x94D049BB133111EBL;
    }
    return hash | 1;
  }

  public Digest plus(Digest other) {
    return new Digest(rows + other.rows, sum + other.sum);
  }

  public void mustEqual(Digest wanted, String what) {
    if (!equals(wanted)) {
      throw new RunFailure(
          rows == wanted.rows
              ? what + " has other values than the source"
              : String.format(
                  Locale.ROOT, "%s has %,d rows, and the source %,d", what, rows, wanted.rows));
    }
  }
}
