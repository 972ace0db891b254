package io.lakehop.cdc.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.lifecycle.Event.Effect;
import io.lakehop.cdc.mask.RenamedColumnGuard;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.LifecycleRunner;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.RowFilter;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.ddl.Alteration;
import io.lakehop.mysql.ddl.Clause;
import io.lakehop.mysql.ddl.Rename;
import io.lakehop.mysql.ddl.RenameScanner;
import io.lakehop.mysql.ddl.StatementEffect;
import io.lakehop.mysql.encode.SnapshotEncoder;
import io.lakehop.mysql.mask.HashKey;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.schema.SchemaMapping;
import io.lakehop.mysql.schema.ShadowTables;
import io.lakehop.mysql.schema.TableDefinition;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a DDL statement into a lifecycle event for each table that it touches. An ALTER is applied
 * by its text, at its own place in the binlog, so that schema evolution needs no snapshot however
 * far behind the reader is.
 */
record DdlHandler(
    Config config,
    InformationSchema catalog,
    TableRegistry tables,
    LifecycleRunner lifecycle,
    RenamedColumnGuard guard,
    KafkaTransaction transaction) {
  private static final Logger LOG = LoggerFactory.getLogger(DdlHandler.class);
  private static final Pattern COPY_SETTINGS =
      Pattern.compile("(?i)alter_algorithm|old_alter_table");

  void follow(LoggedStatement statement, StatementEffect ddl, BinlogPosition position) {
    List<Rename> renames = RenameScanner.scan(statement);
    renames.forEach(rename -> renamed(rename, ddl, position));
    for (CapturedTable table : tables.all()) {
      if (!ddl.touches().test(table.name())) {
        continue;
      }
      table.discardSchemaCheck();
      if (ddl.kind() == StatementEffect.Kind.REPLACE) {
        lifecycle.fire(table, new Event.Recreated(position));
      } else if (ddl.kind() == StatementEffect.Kind.TRUNCATE) {
        lifecycle.fire(
            table, new Event.Truncated(position, tables.truncates().knowsSentKeys(table)));
      } else if (renames.stream().anyMatch(rename -> isSwap(rename, table))) {
        lifecycle.fire(table, new Event.Swapped(position));
      } else if (ddl.kind() == StatementEffect.Kind.ALTER && table.followsAt(position)) {
        alter(table, ddl.clauses(), statement, position);
      } else {
        lifecycle.fire(table, new Event.UnknownDdl(position));
      }
    }
    tables.touched(ddl.touches());
  }

  private boolean isSwap(Rename rename, CapturedTable table) {
    return ShadowTables.isSuccessor(rename.from())
        && table.equals(tables.get(rename.to()))
        && table.equals(originalOf(rename.from()));
  }

  private @Nullable CapturedTable originalOf(TableName shadow) {
    return ShadowTables.originalOf(shadow, name -> tables.get(name) != null)
        .map(tables::get)
        .orElse(null);
  }

  /**
   * Records where a rename takes concealed columns, and reports a table whose schema would send
   * such a column. A schema that is newer than the rename is checked too: no row is sent under a
   * schema until the binlog reader has reached that schema's position.
   */
  private void renamed(Rename rename, StatementEffect ddl, BinlogPosition position) {
    CapturedTable from = tables.get(rename.from());
    if (from == null && rename.from().equals(rename.to())) {
      from = originalOf(rename.from());
    }
    guard.follow(rename, from == null ? null : from.schema()).ifPresent(transaction::send);
    CapturedTable to = tables.get(rename.to());
    if (to != null
        && to.phase().isFlowing()
        && (ddl.kind() != StatementEffect.Kind.ALTER || !to.followsAt(position))) {
      try {
        guard.checkRenamed(requireNonNull(to.schema()));
      } catch (TableProblem problem) {
        lifecycle.fire(to, new Event.Obstructed(problem.problem(), false));
      }
    }
  }

  private void alter(
      CapturedTable table,
      List<Clause> clauses,
      LoggedStatement statement,
      BinlogPosition position) {
    TableDefinition last = requireNonNull(table.history().definition());
    Alteration.Result result =
        Alteration.apply(
                last,
                withImplied(clauses, statement),
                new Alteration.Session(statement.mode(), catalog.zone(statement.timeZone())))
            .orElse(null);
    TableDefinition next = result == null ? null : configured(table, result);
    if (result == null || next == null) {
      lifecycle.fire(table, new Event.UnknownDdl(position));
      return;
    }
    TableSchema before = last.schema();
    TableSchema after = next.schema();
    Map<Integer, String> defaults = defaults(result, after);
    Set<Effect> effects = EnumSet.allOf(Effect.class);
    effects.removeIf(
        effect ->
            !switch (effect) {
              case DROPS_ROWS -> clauses.contains(new Clause.DropRows());
              case CHANGES_ROWS -> result.changesRows();
              case REDEFINES_KEYLESS -> after.key().isEmpty() && !next.equals(last);
              case INCOMPATIBLE -> !DefinitionComparison.continues(before, after);
              case REORDERS_KEY ->
                  result.reordersKey()
                      || !Column.ids(before.keyColumns()).equals(Column.ids(after.keyColumns()));
              case ADDS_DEFAULTS -> !defaults.isEmpty();
              case RENAMES -> table.history().isMisnamedUnder(after);
            });
    Problem exposure = null;
    try {
      guard.checkAltered(before, after);
    } catch (TableProblem problem) {
      exposure = problem.problem();
    }
    lifecycle.fire(table, new Event.Altered(position, effects, exposure), next, defaults);
  }

  /**
   * The new columns' values as they are sent, by column id. Those that are NULL there are left out.
   */
  private Map<Integer, String> defaults(Alteration.Result result, TableSchema schema) {
    Map<Integer, String> cells = new HashMap<>();
    result
        .defaults()
        .forEach(
            (name, text) ->
                schema
                    .column(name)
                    .filter(column -> column.mask() != Mask.NULL)
                    .ifPresent(
                        column ->
                            cells.put(
                                column.id(),
                                SnapshotEncoder.cell(
                                    schema.table(),
                                    column,
                                    text.getBytes(UTF_8),
                                    HashKey.of(schema, config.requireMysql())))));
    return cells;
  }

  /** A setting can force a copy. The binlog shows a session's only in MariaDB's SET STATEMENT. */
  private List<Clause> withImplied(List<Clause> clauses, LoggedStatement statement) {
    return COPY_SETTINGS.matcher(statement.sql()).find() || catalog.copiesForEachAlter()
        ? Stream.concat(clauses.stream(), Stream.of(new Clause.Copy())).toList()
        : clauses;
  }

  /**
   * Applies the config to an altered table. It is null if the config does not fit, has another rule
   * for a renamed column, or would test another column with its {@code where}.
   */
  private @Nullable TableDefinition configured(CapturedTable table, Alteration.Result result) {
    TableSchema last = requireNonNull(table.schema());
    try {
      TableDefinition now =
          SchemaMapping.configure(
              config, result.whole(), result.traits(), result.expressions(), List.of());
      boolean treatsAlike =
          result.formerNames().entrySet().stream()
              .allMatch(
                  name -> rule(last, name.getValue()).equals(rule(now.schema(), name.getKey())));
      RowFilter filter = now.filter();
      boolean testsAlike =
          filter == null
              || IntStream.of(filter.positions())
                  .mapToObj(at -> now.schema().columns().get(at).name())
                  .allMatch(name -> name.equalsIgnoreCase(result.formerNames().get(name)));
      return treatsAlike && testsAlike
          ? table.history().versioned(now, result.formerNames()::get)
          : null;
    } catch (TableProblem problem) {
      LOG.debug("The config does not fit {} at this point", table.name(), problem);
      return null;
    }
  }

  private static String rule(TableSchema schema, String name) {
    return schema.column(name).map(column -> String.valueOf(column.mask())).orElse("excluded");
  }
}
