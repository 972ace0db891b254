package io.lakehop.lake.table;

import io.lakehop.iceberg.isolation.Call;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import java.io.Serializable;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One try at writing a table, from its stored offsets. A later attempt fences all earlier ones.
 *
 * @param id grows with each attempt
 * @param failures how many attempts in a row have failed just before this one
 * @param lastProblem the problem that halted the previous attempt, shown until this one commits
 */
public record Attempt(long id, int failures, @Nullable Problem lastProblem)
    implements Serializable {
  /** For a table that is written or inspected outside a running hop. */
  public static final Attempt ONLY = new Attempt(0, 0, null);

  /** How often a bounded run tries a table whose problem {@link #mayPassSoon}. */
  public static final int TRIES_BEFORE_ENDING = 3;

  /** The problem of an attempt whose table was replaced, though no later attempt has begun. */
  public static final Problem REPLACED =
      new Problem(
          ProblemCode.TABLE_MOVED,
          "Something else has replaced its lake table, or the branch of its rebuild. It is taken up again.");

  /** Ends an attempt at a record that needs other columns. It is never reported. */
  public static final Problem OUTGROWN =
      new Problem(ProblemCode.NEW_COLUMNS, "Its records have new columns.");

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

  /** How long a call may wait for its server. It doubles with each failure, for slow servers. */
  public Duration patience() {
    return Call.PATIENCE.multipliedBy(1L << Math.min(failures, MOST_DOUBLINGS));
  }

  /**
   * A limit in records per second, or 0 for none. A stream that keeps failing must not read its
   * backlog again and again at the other tables' cost.
   */
  public long rate() {
    return failures > 1 && lastProblem != null && !lastProblem.equals(OUTGROWN) ? TRIAL_RATE : 0;
  }

  public Attempt proven() {
    return new Attempt(id, failures, null);
  }
}
