package io.lakehop.cdc.capture;

import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The problems that only {@code lakehop resync} ends. */
public final class Resyncs {
  private Resyncs() {}

  static Problem tooLarge(TableName table, long rows, String reason) {
    return new Problem(
        ProblemCode.TOO_LARGE_TO_READ,
        "It must be read again, because %s, and its %,d rows are more than mysql.snapshot.auto-resync-rows. When it suits MySQL, run %s."
            .formatted(reason, rows, table.resyncCommand()));
  }

  static Problem gap(TableName table, BinlogPosition at, String reason) {
    return new Problem(
        ProblemCode.CHANGELOG_GAP,
        "Its changelog would have a gap at %s, because %s. To go on after the gap, with all its rows read again, run %s."
            .formatted(at, reason, table.resyncCommand()),
        Map.of(Problem.REASON, reason));
  }

  /**
   * For a changelog that must be mended first. Its code stays, so that the next start looks again.
   */
  static Problem afterMending(TableName table, Problem obstacle) {
    return obstacle.withMessage(
        "%s Its changelog then has a gap, so also run %s."
            .formatted(obstacle.message(), table.resyncCommand()));
  }

  /**
   * Why a changelog has missed changes, as a clause with no advice. Null stands for a retired
   * table.
   */
  public static String reason(@Nullable Problem block) {
    return block == null
        ? "it was not being captured"
        : block.arguments().getOrDefault(Problem.REASON, "it was blocked (" + block.code() + ")");
  }
}
