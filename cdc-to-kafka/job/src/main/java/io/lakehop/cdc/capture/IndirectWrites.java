package io.lakehop.cdc.capture;

import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.binlog.TableMap;
import io.lakehop.mysql.ddl.TableSet;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.schema.StorageEngines;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the tables that are written under another name: that of a MERGE table, or of a view. */
final class IndirectWrites {
  private final InformationSchema catalog;
  private final TableRegistry tables;
  private final Map<TableName, Optional<String>> engines = new HashMap<>();
  private @Nullable List<TableName> views;

  IndirectWrites(InformationSchema catalog, TableRegistry tables) {
    this.catalog = catalog;
    this.tables = tables;
  }

  /** Called for any statement that may have changed a table's engine, or the views. */
  void forget() {
    engines.clear();
    views = null;
  }

  /**
   * Finds the tables that a statement may have written as parts of a MERGE table. The server opens
   * all the parts, and logs the rows under the MERGE table's name alone.
   */
  List<TableName> partsAmong(List<TableMap> opened) {
    List<TableName> parts = new ArrayList<>();
    for (TableMap part : opened) {
      if (mayBePart(part.table())
          && opened.stream()
              .anyMatch(
                  whole ->
                      !whole.table().equals(part.table())
                          && whole.columns().equals(part.columns())
                          && mayBeMerge(whole.table()))) {
        parts.add(part.table());
      }
    }
    return parts;
  }

  /**
   * The tables that a TRUNCATE may have emptied as parts of the MERGE table that it names. If the
   * user can't see the named table, only tables of the same database count.
   */
  Predicate<TableName> partsOf(TableName truncated) {
    return table ->
        !catalog.fold(table).equals(catalog.fold(truncated))
            && mayBePart(table)
            && mayBeMerge(truncated)
            && (engine(truncated).isPresent()
                || table.database().equalsIgnoreCase(truncated.database()));
  }

  /**
   * Whether a write may have gone through a view or a MERGE table, to tables of any database. Where
   * the write's target is known, tables that it only reads do not count.
   */
  boolean mayReachFurther(LoggedStatement write, TableSet written) {
    if (views == null) {
      views = catalog.viewsAndMergeTables();
    }
    return views.stream()
        .anyMatch(written.names().isPresent() ? written : TableSet.namedIn(write.sql(), write));
  }

  private boolean mayBePart(TableName name) {
    CapturedTable table = tables.get(name);
    return table != null
        && table.phase().isFlowing()
        && (table.history().engine().isEmpty() ? engine(name).orElse("") : table.history().engine())
            .equals(StorageEngines.MYISAM);
  }

  private boolean mayBeMerge(TableName name) {
    CapturedTable table = tables.get(name);
    return (table == null || !table.phase().isFlowing())
        && engine(name).orElse(StorageEngines.MERGE).equals(StorageEngines.MERGE);
  }

  private Optional<String> engine(TableName table) {
    return engines.computeIfAbsent(table, catalog::engine);
  }
}
