package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.capture.Admission.Licence;
import io.lakehop.cdc.capture.Admission.Need;
import io.lakehop.cdc.mask.RenamedColumnGuard;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.ddl.Alteration;
import io.lakehop.mysql.ddl.Clause;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.schema.SchemaMapping;
import io.lakehop.mysql.schema.TableDefinition;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows DDL by its text, at its own place in the binlog. So a table's changes keep flowing,
 * however far behind the reader is, and its rows are read again only if the statement changed them.
 */
final class Alterations {
  private static final Logger LOG = LoggerFactory.getLogger(Alterations.class);

  private static final Pattern COPY_SETTINGS =
      Pattern.compile("(?i)alter_algorithm|old_alter_table");

  private final Config config;
  private final InformationSchema catalog;
  private final Feeds feeds;
  private final Admission admission;
  private final RenamedColumnGuard exposure;

  Alterations(
      Config config,
      InformationSchema catalog,
      Feeds feeds,
      Admission admission,
      RenamedColumnGuard exposure) {
    this.config = config;
    this.catalog = catalog;
    this.feeds = feeds;
    this.admission = admission;
    this.exposure = exposure;
  }

  /**
   * Applies an ALTER to a flowing table, and says whether it could. If not, only the server can
   * tell.
   */
  boolean alter(
      CapturedTable table,
      List<Clause> clauses,
      LoggedStatement statement,
      BinlogPosition position) {
    TableDefinition last = requireNonNull(table.history().definition());
    boolean changelog = feeds.isBegunChangelog(table);
    boolean dropsRows = clauses.contains(new Clause.DropRows());
    Alteration.Result result =
        Alteration.apply(
                last,
                withImplied(clauses, statement),
                new Alteration.Session(statement.mode(), catalog.zone(statement.timeZone())))
            .orElse(null);
    TableDefinition next = result == null ? null : configured(table, result);
    if (result == null
        || next == null
        || (changelog ? dropsRows : next.schema().key().isEmpty() && !next.equals(last))) {
      return false;
    }
    try {
      exposure.checkAltered(last.schema(), next.schema());
      if (changelog || DefinitionComparison.continues(last.schema(), next.schema())) {
        goOn(table, next, result, position);
      } else {
        admission.readAfresh(
            table, next, position, new Need(Licence.REFRESH, "its key or a column's type changed"));
      }
      table.doubt(position);
    } catch (TableProblem problem) {
      table.block(problem.problem());
    }
    return true;
  }

  /** A setting can force a copy. The binlog shows a session's only in MariaDB's SET STATEMENT. */
  private List<Clause> withImplied(List<Clause> clauses, LoggedStatement statement) {
    return COPY_SETTINGS.matcher(statement.sql()).find() || catalog.copiesForEachAlter()
        ? Stream.concat(clauses.stream(), Stream.of(new Clause.Copy())).toList()
        : clauses;
  }

  /**
   * Null if the config does not fit it, or treats one of its columns otherwise under its new name.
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
      return treatsAlike ? table.history().versioned(now, result.formerNames()::get) : null;
    } catch (TableProblem problem) {
      LOG.debug("The config does not fit {} at this point", table.name(), problem);
      return null;
    }
  }

  private static String rule(TableSchema schema, String name) {
    return schema.column(name).map(column -> String.valueOf(column.mask())).orElse("excluded");
  }

  private void goOn(
      CapturedTable table,
      TableDefinition next,
      Alteration.Result result,
      BinlogPosition position) {
    TableSchema last = requireNonNull(table.schema());
    // The lake goes by ids, but other readers of the topic go by names.
    boolean reusesName = table.history().hasANameReusedBy(next.schema());
    feeds.define(table, next);
    if (result.reordersKey()
        || !Column.ids(last.keyColumns()).equals(Column.ids(next.schema().keyColumns()))) {
      table.restartRunningRead();
    }
    if (feeds.isBegunChangelog(table)) {
      return;
    }
    if (result.changesRows()) {
      table.topic().beginBackfill(last.version());
      readSoon(table, position, "an ALTER changed its rows");
    } else if (reusesName
        && catalog.size(table.name()).rows() <= config.requireMysql().autoResyncRows()) {
      readSoon(
          table,
          position,
          "a column has the name of an earlier one, whose values its topic still holds");
    }
  }

  private void readSoon(CapturedTable table, BinlogPosition position, String reason) {
    admission.readAgain(table, position, reason);
    table.endRest();
  }
}
