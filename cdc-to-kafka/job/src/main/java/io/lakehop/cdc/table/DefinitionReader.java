package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.lifecycle.Query;
import io.lakehop.cdc.lifecycle.Reload;
import io.lakehop.cdc.mask.RenamedColumnGuard;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.mysql.binlog.BinlogScan;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.TableLocked;
import io.lakehop.mysql.ddl.StatementEffect;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.schema.TableDefinition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the lifecycle's queries about a table as MySQL has it now. It changes nothing. */
public record DefinitionReader(
    MySqlConfig mysql, MySqlSession session, InformationSchema catalog, RenamedColumnGuard guard) {
  private static final Logger LOG = LoggerFactory.getLogger(DefinitionReader.class);
  private static final Duration LOOK_AHEAD = Duration.ofMinutes(2);

  /** A table's definition as of a position, or null if it has none. */
  record Observation(@Nullable TableDefinition definition, BinlogPosition position) {}

  /**
   * If the binlog moves meanwhile, a definition counts once it is the same on both sides of a
   * position.
   */
  Observation observe(TableName name) {
    BinlogPosition position = session.position();
    Optional<TableDefinition> definition = catalog.define(name);
    for (BinlogPosition later = session.position();
        !later.equals(position);
        later = session.position()) {
      Optional<TableDefinition> again = catalog.define(name);
      position = later;
      if (again.equals(definition)) {
        break;
      }
      definition = again;
    }
    return new Observation(definition.orElse(null), position);
  }

  /**
   * Like {@link #observe}, for tables of one database. It leaves out those that need a look of
   * their own.
   */
  Map<TableName, Observation> observeAll(List<TableName> names) {
    BinlogPosition before = session.position();
    Map<TableName, TableDefinition> found = catalog.defineAll(names);
    BinlogPosition after = session.position();
    if (!after.equals(before)) {
      found.entrySet().retainAll(catalog.defineAll(names).entrySet());
    }
    return found.entrySet().stream()
        .collect(
            Collectors.toMap(Map.Entry::getKey, each -> new Observation(each.getValue(), after)));
  }

  /** Like {@link #observe}, but a table that can't be mirrored counts as having no definition. */
  Observation observeIfFit(TableName name) {
    try {
      return observe(name);
    } catch (TableProblem unfit) {
      return new Observation(null, session.position());
    }
  }

  /** {@code found} gets the definition as the table's next version. */
  Event.Answer describe(CapturedTable table, Reload reload, Consumer<TableDefinition> found) {
    BinlogPosition before = session.position();
    Observation now;
    try {
      now = observe(table.name());
    } catch (TableProblem problem) {
      return new Event.Unfit(before, problem.problem(), null);
    } catch (TableLocked locked) {
      return new Event.Unfit(before, TableLocked.PROBLEM, reload);
    }
    if (now.definition == null) {
      return new Event.Missing(now.position);
    }
    TableSchema last = table.schema();
    try {
      guard.check(last, now.definition.schema(), reload.kind() == Reload.Kind.SWAP);
    } catch (TableProblem exposure) {
      return new Event.Described(reload, now.position, 0, false, exposure.problem());
    }
    TableDefinition next = table.history().versioned(now.definition, name -> name);
    found.accept(next);
    boolean compatible = last != null && DefinitionComparison.continues(last, next.schema());
    return new Event.Described(reload, now.position, estimateRows(table.name()), compatible, null);
  }

  long estimateRows(TableName name) {
    return catalog.size(name).rows();
  }

  Event.ChangelogInspected inspectChangelog(TableName name, Query.InspectChangelog query) {
    boolean exists = catalog.isListed(name);
    try {
      if (exists && query.checksFitness()) {
        catalog.define(name);
      }
    } catch (TableProblem unfit) {
      return new Event.ChangelogInspected(query.reload(), true, unfit.problem());
    } catch (TableLocked locked) {
      LOG.debug("Whether {} can be mirrored is not known", name, locked);
    }
    return new Event.ChangelogInspected(query.reload(), exists, null);
  }

  /** The server's definition is the one after the swap if no later DDL has touched the table. */
  Event.Answer inspectSwap(
      CapturedTable table, BinlogPosition swap, Consumer<TableDefinition> found) {
    try {
      Observation now = observe(table.name());
      if (now.definition != null && hasOnlyOneDdl(table.name(), swap, now.position)) {
        TableSchema last = requireNonNull(table.schema());
        TableSchema next = now.definition.schema();
        guard.check(last, next, true);
        found.accept(table.history().versioned(now.definition, name -> name));
        boolean mayReorderKey =
            !DefinitionComparison.haveSameKeyBytes(last, next)
                || next.keyColumns().stream().anyMatch(column -> column.charset() != null);
        return new Event.SwapInspected(swap, true, mayReorderKey);
      }
    } catch (TableProblem problem) {
      return new Event.Refused(problem.problem());
    } catch (TableLocked locked) {
      LOG.debug("{} is locked after its swap", table.name(), locked);
    }
    return new Event.SwapInspected(swap, false, false);
  }

  private boolean hasOnlyOneDdl(TableName name, BinlogPosition from, BinlogPosition to) {
    List<StatementEffect> ddl = new ArrayList<>();
    boolean scanned =
        BinlogScan.statements(
            mysql,
            from,
            to,
            LOOK_AHEAD,
            (position, statement) -> {
              StatementEffect effect = StatementEffect.of(statement, catalog::fold);
              if (effect.kind() != StatementEffect.Kind.WRITE && effect.touches().test(name)) {
                ddl.add(effect);
              }
            });
    return scanned && ddl.size() <= 1;
  }

  /**
   * Throws if the config no longer allows a column that it did. Describing the table checks its
   * generated columns.
   */
  void checkStillConcealed(TableSchema schema) {
    guard.checkRenamed(schema);
    try {
      if (!schema.concealed().isEmpty()) {
        catalog.describe(schema.table());
      }
    } catch (TableLocked locked) {
      LOG.debug("{} is judged again after the DDL that locks it", schema.table(), locked);
    }
  }

  /** Whether the server has the table, unlocked and with a definition that can be mirrored. */
  public boolean isFit(TableName name) {
    try {
      return catalog.define(name).isPresent();
    } catch (TableProblem | TableLocked still) {
      return false;
    }
  }
}
