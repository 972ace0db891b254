package io.lakehop.lake.table;

import io.lakehop.iceberg.isolation.Call;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import java.io.Serializable;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One try at writing a table, from the offsets that it holds. A later one ends all before it.
 *
 * @param id grows with each attempt
 * @param failures how many in a row have failed just before it
 * @param unproven the problem that halted the last, which stands until this one has committed
 */
public record Attempt(long id, int failures, @Nullable Problem unproven) implements Serializable {
  /** For a table that no running hop takes up. */
  public static final Attempt ONLY = new Attempt(0, 0, null);

  /** How often a run that is to end tries a table whose problem {@link #mayPassSoon}. */
  public static final int TRIES_BEFORE_ENDING = 3;

  /** For an attempt that has found the table laid out for another, which no later one explains. */
  public static final Problem REPLACED =
      new Problem(
          ProblemCode.TABLE_MOVED,
          "Something else has replaced its lake table, or the branch of its rebuild. It is taken up again.");

  private static final int MOST_DOUBLINGS = 4;
  private static final int TRIAL_RATE = 2_000;

  /** The pause before a retry: half a second, doubled for each failure, up to a limit. */
  public static Duration backoff(int failures, Duration longest) {
    return Duration.ofMillis(Math.min(longest.toMillis(), 500L << Math.min(failures, 10)));
  }

  public static boolean mayPassSoon(Problem problem) {
    return Set.of(ProblemCode.WRITE_FAILED, ProblemCode.TABLE_MOVED, ProblemCode.LAKE_AWAY)
        .contains(problem.code());
  }

  /**
   * How long a call may wait for its server before the attempt is given up. It grows, so that a
   * server that is only slow gets its time.
   */
  public Duration patience() {
    return Call.PATIENCE.multipliedBy(1L << Math.min(failures, MOST_DOUBLINGS));
  }

  /**
   * Records a second, or 0 for all. A table that keeps failing must not read its backlog again and
   * again at the others' cost.
   */
  public long rate() {
    return failures > 1 && unproven != null ? TRIAL_RATE : 0;
  }

  public Attempt proven() {
    return new Attempt(id, failures, null);
  }
}
