package io.lakehop.cdc.capture;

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

/**
 * Keeps the {@link CascadeGraph} to the flowing tables, and asks again for those that DDL has
 * touched.
 */
final class ForeignKeys {
  private final MySqlSession session;
  private final InformationSchema catalog;
  private final Collection<CapturedTable> tables;
  private final List<Predicate<TableName>> changed = new ArrayList<>();
  private @Nullable CascadeGraph cascades;
  private BinlogPosition readAt;

  /** {@code tables} is a view of all that hop 1 knows. */
  ForeignKeys(MySqlSession session, InformationSchema catalog, Collection<CapturedTable> tables) {
    this.session = session;
    this.catalog = catalog;
    this.tables = tables;
    this.readAt = session.position();
  }

  CascadeGraph cascades() {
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

  /** Whether rows before this position were judged by foreign keys as they stood after it. */
  boolean wereAheadOf(BinlogPosition position) {
    return !position.hasReached(readAt);
  }

  void forget(Predicate<TableName> touched) {
    if (cascades != null
        && Stream.concat(cascades.parents().stream(), tables.stream().map(CapturedTable::name))
            .map(catalog::fold)
            .anyMatch(touched)) {
      changed.add(touched);
    }
  }
}
