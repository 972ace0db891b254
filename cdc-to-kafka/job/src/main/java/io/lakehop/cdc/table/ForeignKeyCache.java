package io.lakehop.cdc.table;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.schema.CascadeGraph;
import io.lakehop.mysql.schema.InformationSchema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds the {@link CascadeGraph} of the flowing tables, and asks MySQL again after DDL. */
public final class ForeignKeyCache {
  private final MySqlSession session;
  private final InformationSchema catalog;
  private final Collection<CapturedTable> tables;
  private final List<Predicate<TableName>> changed = new ArrayList<>();
  private @Nullable CascadeGraph cascades;
  private BinlogPosition readAt;

  /** {@code tables} is a live view of the tables that hop 1 knows. */
  public ForeignKeyCache(
      MySqlSession session, InformationSchema catalog, Collection<CapturedTable> tables) {
    this.session = session;
    this.catalog = catalog;
    this.tables = tables;
    this.readAt = session.position();
  }

  public CascadeGraph cascades() {
    if (cascades == null || !changed.isEmpty()) {
      List<TableName> flowing =
          tables.stream()
              .filter(table -> table.phase().isFlowing())
              .map(CapturedTable::name)
              .toList();
      cascades =
          cascades == null
              ? new CascadeGraph(catalog, flowing)
              : cascades.after(name -> changed.stream().anyMatch(some -> some.test(name)), flowing);
      changed.clear();
      readAt = session.position();
    }
    return cascades;
  }

  /** Whether the foreign keys were read from MySQL as of a later position than this one. */
  public boolean wereAheadOf(BinlogPosition position) {
    return !position.hasReached(readAt);
  }

  void forget(TableName table) {
    forget(catalog.fold(table)::equals);
  }

  public void forget(Predicate<TableName> touched) {
    if (cascades != null
        && Stream.concat(cascades.parents().stream(), tables.stream().map(CapturedTable::name))
            .map(catalog::fold)
            .anyMatch(touched)) {
      changed.add(touched);
    }
  }
}
