package io.lakehop.cdc.lifecycle;

import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The problems for which {@link Lifecycle} itself blocks a table.
 *
 * <p>To add a reason for a block, first give it a {@link ProblemCode}. If a rule of the lifecycle
 * decides it, word it here and call {@code step.block} in that rule. If a look at MySQL or Kafka
 * finds it, no rule changes: throw a {@code TableProblem} from {@code InformationSchema.define} for
 * a table's own definition, or return the problem from {@code MirrorObstacles} for the server
 * around it, under a code of its own unless it hides changes. Both reach the job and {@code check}.
 * The job looks again at such a block about every minute, because of {@link
 * LifecycleState#mayClear} and whatever the code says of retries.
 *
 * <p>Test a rule in {@code LifecycleTest}. Test a look at the server by a case with a {@code --
 * blocked} line, such as the acceptance tests' {@code engine_blackhole.sql}.
 */
public final class BlockReasons {
  private BlockReasons() {}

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
   * Adds advice to resync to a blocked changelog's problem. The code stays, so that the next start
   * looks again.
   */
  static Problem gapAfterMending(TableName table, Problem obstacle) {
    return obstacle.withMessage(
        "%s Its changelog then has a gap, so also run %s."
            .formatted(obstacle.message(), table.resyncCommand()));
  }

  static Problem misfit(TableName table, String how) {
    return new Problem(
        ProblemCode.READ_FAILED,
        "In the binlog %s. If it dates from before MySQL 5.6, run ALTER TABLE %s FORCE. Else run %s."
            .formatted(how, table.quoted(), table.resyncCommand()));
  }

  static Problem readFailed(TableName table, String summary) {
    return new Problem(
        ProblemCode.READ_FAILED,
        "Reading it failed: %s. Mend that, then run %s.".formatted(summary, table.resyncCommand()));
  }

  /** Why a changelog has missed changes, as a clause with no advice. A retired one has no block. */
  public static String whyMissed(@Nullable Problem block) {
    return block == null
        ? "it was not being captured"
        : block.arguments().getOrDefault(Problem.REASON, "it was blocked (" + block.code() + ")");
  }
}
