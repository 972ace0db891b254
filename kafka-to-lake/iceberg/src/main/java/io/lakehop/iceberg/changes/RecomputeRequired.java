package io.lakehop.iceberg.changes;

import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.util.Optional;

/** Says that a query's state is no longer valid, so only a new job without state can go on. */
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

  public static LakehopException dropped(LakeTableId place) {
    return because(place + " was dropped");
  }

  /** The reason, if this exception is among the failure's causes. */
  public static Optional<String> reasonIn(Throwable failure) {
    return Causes.find(failure, RecomputeRequired.class).map(Throwable::getMessage);
  }
}
