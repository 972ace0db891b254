package io.lakehop.lake.table;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.model.config.ColumnRules;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.state.TableState;
import java.util.Optional;

/**
 * Delays creating a lake table while the two hops run with different configs. The table would
 * otherwise get the wrong mode, or values that the config conceals.
 */
public final class ConfigMismatch {
  private ConfigMismatch() {}

  /**
   * Throws a {@link TableProblem} if the table's topic differs from what the config asks for,
   * unless this pipeline already writes the lake table in the topic's mode.
   */
  public static void check(Config config, Lake lake, TargetTable target) {
    Destination rows = target.rows();
    Optional<String> difference =
        target.sample().phase() == TableState.Phase.RETIRED || target.feed().mode().isStream()
            ? Optional.empty()
            : difference(config, target);
    if (difference.isPresent()
        && lake.findForWriting(rows.place())
            .filter(
                table ->
                    Ownership.isOurs(rows, table.properties())
                        && TableProvisioner.isInModeOf(rows, table))
            .isEmpty()) {
      throw new TableProblem(
          ProblemCode.CONFIG_PENDING,
          "Lake table %s waits until both hops have taken up the same config: %s. Within one `run` that ends by itself. If the hops run apart, restart the one that has the older config."
              .formatted(rows.place(), difference.get()));
    }
  }

  /** Only a mirror's masks are compared: a changelog keeps its earlier rows as sent in any case. */
  private static Optional<String> difference(Config config, TargetTable target) {
    Mode sent = target.feed().mode();
    ColumnRules rules = config.optionsFor(target.table()).columns();
    Mode wanted = config.modeFor(target.table()).orElse(sent);
    if (wanted != sent) {
      return Optional.of(
          "the config makes it a %s, and its topic is a %s".formatted(wanted.key(), sent.key()));
    }
    return target.rows().schema().sent().columns().stream()
        .filter(column -> sent == Mode.MIRROR && hidesMore(rules, column))
        .findFirst()
        .map(Column::name)
        .map("the config conceals column %s, and its topic has its values"::formatted);
  }

  private static boolean hidesMore(ColumnRules rules, Column sent) {
    Mask mask = sent.mask();
    return mask != Mask.NULL
        && (rules.excludes(sent.name())
            || rules.maskOf(sent.name()).filter(wanted -> wanted != mask).isPresent());
  }
}
