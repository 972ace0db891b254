package io.lakehop.lake.changes;

import io.lakehop.contract.error.Causes;
import io.lakehop.contract.error.LakehopException;
import java.util.Optional;

/** Says that a job's state is of no more use, so that only a new job, with none, can go on. */
public final class StartOver extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private StartOver(String why) {
    super(why);
  }

  /** {@code why} is a clause that can follow "because". */
  public static LakehopException because(String why) {
    return LakehopException.setup(
        "The query can't go on, because " + why + ". Start it again, and it is computed afresh.",
        new StartOver(why));
  }

  /** The clause of such a failure. */
  public static Optional<String> reasonIn(Throwable failure) {
    return Causes.find(failure, StartOver.class).map(Throwable::getMessage);
  }
}
