package io.lakehop.lake.consume;

import io.lakehop.contract.config.ColumnRules;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Column;
import io.lakehop.contract.wire.Mask;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.TableState;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.Ownership;
import io.lakehop.lake.catalog.Provisioner;
import java.util.Optional;

/**
 * Holds back the making of a lake table while the hops have different configs. It would become the
 * wrong kind of table, or get values that it is not to have.
 */
public final class PendingChange {
  private PendingChange() {}

  /**
   * Throws a {@link TableProblem} if the table's topic is not what the config asks for, unless the
   * lake table is one that we have been writing in the topic's mode.
   */
  public static void check(Config config, Lake lake, Target target) {
    Destination rows = target.rows();
    Optional<String> difference =
        target.sample().phase() == TableState.Phase.RETIRED || target.feed().mode() == Mode.STREAM
            ? Optional.empty()
            : difference(config, target);
    if (difference.isPresent()
        && lake.findForWriting(rows.place())
            .filter(
                table ->
                    Ownership.isOurs(rows, table.properties())
                        && Provisioner.isInModeOf(rows, table))
            .isEmpty()) {
      throw new TableProblem(
          ProblemCode.CONFIG_PENDING,
          "Lake table %s waits until both hops have taken up the same config: %s. Within one `run` that ends by itself. If the hops run apart, restart the one that has the older config."
              .formatted(rows.place(), difference.get()));
    }
  }

  /** A changelog's earlier rows stay as they were sent, so to wait would conceal nothing. */
  private static Optional<String> difference(Config config, Target target) {
    Mode sent = target.feed().mode();
    ColumnRules rules = config.optionsFor(target.table()).columns();
    return config
        .modeFor(target.table())
        .filter(wanted -> wanted != sent)
        .map(
            wanted ->
                "the config makes it a %s, and its topic is a %s"
                    .formatted(wanted.key(), sent.key()))
        .or(
            () ->
                target.rows().schema().columns().stream()
                    .filter(column -> sent == Mode.MIRROR && hidesMore(rules, column))
                    .findFirst()
                    .map(
                        column ->
                            "the config conceals column %s, and its topic has its values"
                                .formatted(column.name())));
  }

  private static boolean hidesMore(ColumnRules rules, Column sent) {
    Mask mask = sent.mask();
    return mask != Mask.NULL
        && (rules.excludes(sent.name())
            || rules.maskOf(sent.name()).filter(wanted -> wanted != mask).isPresent());
  }
}
