package io.lakehop.lake.consume;

import io.lakehop.contract.config.ColumnRules;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.TableState;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.Ownership;
import java.util.Optional;

/**
 * Holds back a new lake table while hop 2 has a config that hop 1 has yet to act on. It would begin
 * as the wrong kind of table, or with values that it is not to have.
 */
public final class PendingChange {
  private PendingChange() {}

  /**
   * Throws a {@link TableProblem} if the table's topic is not yet what the config asks for, unless
   * the lake table is one that we have been writing.
   */
  public static void check(Config config, Lake lake, ControlLog log, Target target) {
    Destination rows = target.rows();
    Optional<String> difference =
        log.table(target.table())
            .filter(
                state ->
                    state.phase() != TableState.Phase.RETIRED
                        && target.feed().mode() != Mode.STREAM)
            .flatMap(state -> difference(config, target));
    if (difference.isPresent()
        && lake.findForWriting(rows.place())
            .filter(table -> Ownership.isOurs(rows, table.properties()))
            .isEmpty()) {
      throw new TableProblem(
          "Lake table %s waits for cdc-to-kafka: %s. It begins once cdc-to-kafka runs with this config. Restart cdc-to-kafka, if you have not."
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
                "the config makes it a %s, and its topic is still a %s"
                    .formatted(wanted.key(), sent.key()))
        .or(
            () ->
                target.rows().schema().columns().stream()
                    .filter(
                        column ->
                            sent == Mode.MIRROR
                                && column.mask() == null
                                && rules.conceals(column.name()))
                    .findFirst()
                    .map(
                        column ->
                            "the config conceals column %s, and its topic still has the values"
                                .formatted(column.name())));
  }
}
