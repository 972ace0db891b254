package io.lakehop.iceberg.changes;

import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.util.Optional;

/** Says that a job's state is of no more use, so that only a new job, with none, can go on. */
public final class RecomputeRequired extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private RecomputeRequired(String why) {
    super(why);
  }

  /** {@code why} is a clause that can follow "because". */
  public static LakehopException because(String why) {
    return LakehopException.setup(
        "The query can't go on, because " + why + ". Start it again, and it is computed afresh.",
        new RecomputeRequired(why));
  }

  /** The clause of such a failure. */
  public static Optional<String> reasonIn(Throwable failure) {
    return Causes.find(failure, RecomputeRequired.class).map(Throwable::getMessage);
  }
}
