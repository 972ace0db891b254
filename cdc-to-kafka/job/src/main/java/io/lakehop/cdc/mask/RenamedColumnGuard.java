package io.lakehop.cdc.mask;

import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.ColumnRules;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.RenamedColumns;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.connect.TableLocked;
import io.lakehop.mysql.ddl.Rename;
import io.lakehop.mysql.mask.ColumnMasking;
import io.lakehop.mysql.schema.InformationSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a concealed column from being sent under another name. Rules go by name, so a column that
 * might hold such values blocks its table until the config has a rule for it.
 *
 * <p>There are two guards, since each misses what the other sees. Definitions are compared, which
 * needs no binlog. Renames in the binlog are followed, which also finds renames that leave a
 * definition as it was.
 */
public final class RenamedColumnGuard {
  private final Config config;
  private final ControlLog log;
  private final InformationSchema catalog;
  private final Map<TableName, Set<String>> renamed = new HashMap<>();
  private @Nullable List<TableSchema> unsentWithRules;

  public RenamedColumnGuard(Config config, ControlLog log, InformationSchema catalog) {
    this.config = config;
    this.catalog = catalog;
    this.log = log;
    log.renamedColumns().forEach(each -> renamed.put(each.table(), new TreeSet<>(each.columns())));
  }

  /**
   * Checks a definition that is about to be sent.
   *
   * @param before the definition that was last sent
   * @param swapped whether an online schema change made it, whose renames were followed
   * @throws TableProblem if it might show what was concealed
   */
  public void check(@Nullable TableSchema before, TableSchema now, boolean swapped) {
    checkRenamed(now);
    if (before == null) {
      new ColumnMasking(config).checkNames(now);
    } else {
      checkChanged(before, now, swapped);
    }
    checkCopies(before, now);
  }

  /**
   * Checks a definition that was worked out from an ALTER, whose text tells a new column from a
   * renamed one.
   */
  public void checkAltered(TableSchema before, TableSchema now) {
    checkRenamed(now);
    checkCopies(before, now);
  }

  private void checkCopies(@Nullable TableSchema before, TableSchema now) {
    if (before == null || !before.sourceNames().equals(now.sourceNames())) {
      Stream.concat(
              log.tables().stream().flatMap(state -> lastSent(state.table()).stream()),
              definitionsWithRules().stream())
          .filter(other -> !other.table().equals(now.table()))
          .forEach(other -> checkCopy(other, before, now));
    }
  }

  /** Checks a definition against the last one that the control topic has. */
  public void check(TableSchema now) {
    check(lastSent(now.table()).orElse(null), now, false);
  }

  private Optional<TableSchema> lastSent(TableName table) {
    return log.table(table)
        .map(TableState::feed)
        .map(feed -> log.schema(table, feed.schemaVersion()));
  }

  /**
   * The tables with column rules that were never sent, as at a first start. MySQL describes them.
   */
  private List<TableSchema> definitionsWithRules() {
    if (unsentWithRules == null) {
      unsentWithRules = new ArrayList<>();
      for (TableName table : catalog.capturedTables()) {
        if (!config.optionsFor(table).columns().namesByRule().isEmpty()
            && lastSent(table).isEmpty()) {
          try {
            catalog.describe(table).ifPresent(unsentWithRules::add);
          } catch (TableProblem | TableLocked e) {
            // That table reports its problem when it is loaded.
          }
        }
      }
    }
    return unsentWithRules;
  }

  /** Throws if a column that is sent as it is got its name by a concealed column's rename. */
  public void checkRenamed(TableSchema schema) {
    for (String name : unapproved(schema)) {
      if (renamedIn(schema.table()).contains(lower(name))) {
        throw ColumnMasking.exposed(
            name, "was excluded or masked before it or its table was renamed");
      }
    }
  }

  private void checkChanged(TableSchema before, TableSchema now, boolean swapped) {
    List<String> concealed = before.concealed();
    if (concealed.isEmpty()) {
      return;
    }
    List<String> was = lower(before.sourceNames());
    List<String> is = lower(now.sourceNames());
    boolean mayGain =
        config.optionsFor(now.table()).columns().include() != null
            || (swapped && is.containsAll(lower(concealed)));
    for (String name : unapproved(now)) {
      int from = was.indexOf(lower(name));
      if (from < 0 && !mayGain) {
        throw ColumnMasking.exposed(
            name, "is new, and may be an excluded or masked one under another name");
      }
      for (String other : lower(concealed)) {
        if (from >= 0
            && is.contains(other)
            && (from < was.indexOf(other)) != (is.indexOf(lower(name)) < is.indexOf(other))) {
          throw ColumnMasking.exposed(
              name, "changed places with " + other + ", which is excluded or masked");
        }
      }
    }
  }

  /**
   * Throws if a table may be a copy of another, and would send a column that the other conceals. A
   * table that resembled the other before, and sent the column then, has not become a copy.
   */
  private void checkCopy(TableSchema original, @Nullable TableSchema before, TableSchema now) {
    ColumnRules rules = config.optionsFor(original.table()).columns();
    List<String> concealed =
        lower(
            original.concealed().stream()
                .filter(rules::conceals)
                .filter(
                    name -> before == null || !before.isClear(name) || !resembles(before, original))
                .toList());
    if (concealed.isEmpty() || !resembles(now, original)) {
      return;
    }
    for (String name : unapproved(now)) {
      if (concealed.contains(lower(name))) {
        throw ColumnMasking.exposed(
            name,
            "is excluded or masked in %s, of which this table may be a copy or the new name"
                .formatted(original.table()));
      }
    }
  }

  /** Whether a table may be a backup, an extract or an online schema change's shadow of another. */
  private static boolean resembles(TableSchema table, TableSchema original) {
    List<String> theirs = lower(original.sourceNames());
    long shared = lower(table.sourceNames()).stream().filter(theirs::contains).count();
    return shared == theirs.size()
        || shared * 3 > table.sourceNames().size() * 2L
        || lower(table.table().table()).contains(lower(original.table().table()));
  }

  private List<String> unapproved(TableSchema schema) {
    ColumnRules rules = config.optionsFor(schema.table()).columns();
    return schema.columns().stream()
        .filter(column -> column.mask() == null && !rules.allows(column.name()))
        .map(Column::name)
        .toList();
  }

  /**
   * Follows a rename.
   *
   * @param schema of the table that the rename takes columns from, if that table was ever sent
   * @return the record to store, if a concealed column got a new name
   */
  public Optional<RenamedColumns> follow(Rename rename, @Nullable TableSchema schema) {
    ColumnRules rules =
        config.optionsFor(schema == null ? rename.from() : schema.table()).columns();
    Set<String> guarded = new HashSet<>(renamedIn(rename.from()));
    guarded.addAll(lower(rules.exclude()));
    rules.mask().forEach(entry -> guarded.add(lower(entry.column())));
    rename.columns().keySet().stream().filter(rules::excludes).forEach(guarded::add);
    if (schema != null) {
      guarded.addAll(lower(schema.concealed()));
    } else if (rules.include() != null) {
      guarded.addAll(
          lower(catalog.columnNames(rename.to()).stream().filter(rules::excludes).toList()));
    }
    Set<String> names = new TreeSet<>(renamedIn(rename.to()));
    boolean grew = false;
    for (String name : guarded) {
      for (String newName : rename.namesOf(name)) {
        grew |= names.add(newName);
      }
    }
    if (!grew) {
      return Optional.empty();
    }
    renamed.put(lower(rename.to()), names);
    return Optional.of(new RenamedColumns(lower(rename.to()), List.copyOf(names)));
  }

  private Set<String> renamedIn(TableName table) {
    return renamed.getOrDefault(lower(table), Set.of());
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  private static List<String> lower(List<String> names) {
    return names.stream().map(RenamedColumnGuard::lower).toList();
  }

  private static TableName lower(TableName table) {
    return new TableName(lower(table.database()), lower(table.table()));
  }
}
