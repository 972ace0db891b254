package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ForeignKey;
import io.lakehop.model.state.ForeignKeys;
import io.lakehop.mysql.binlog.BinlogScan;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.ddl.StatementEffect;
import io.lakehop.mysql.ddl.TableSet;
import io.lakehop.mysql.schema.CascadeGraph;
import io.lakehop.mysql.schema.ForeignKeyReader;
import io.lakehop.mysql.schema.InformationSchema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds the {@link CascadeGraph} of the flowing tables as of the binlog reader's position, and
 * stores each table's keys with that position.
 *
 * <p>Keys stay known until DDL may have altered them. They are then read from the server, which may
 * be ahead. The binlog in between tells from where on they hold. Before that they are only a guess.
 */
public final class ForeignKeyCache {
  private static final Duration LOOK_AHEAD = Duration.ofSeconds(20);

  private final MySqlConfig config;
  private final MySqlSession session;
  private final InformationSchema catalog;
  private final Collection<CapturedTable> tables;
  private final Consumer<ForeignKeys> store;
  private final Supplier<BinlogPosition> reader;
  private final Map<TableName, ForeignKeys> known = new HashMap<>();
  private final List<Predicate<TableName>> toRecheck = new ArrayList<>();

  /**
   * The tables whose keys the server had otherwise at a position. DDL before it must explain that.
   */
  private final Map<TableName, BinlogPosition> differing = new HashMap<>();

  private final List<Ddl> ddlAhead = new ArrayList<>();
  private @Nullable BinlogPosition scannedTo;
  private @Nullable CascadeGraph cascades;

  private record Ddl(BinlogPosition position, StatementEffect effect) {}

  /** {@code tables} is a live view of the tables that hop 1 knows. */
  public ForeignKeyCache(
      MySqlConfig config,
      MySqlSession session,
      InformationSchema catalog,
      Collection<CapturedTable> tables,
      Consumer<ForeignKeys> store,
      Supplier<BinlogPosition> reader) {
    this.config = config;
    this.session = session;
    this.catalog = catalog;
    this.tables = tables;
    this.store = store;
    this.reader = reader;
  }

  /**
   * Goes on from the keys of the last run, unless their positions are those of another binlog. They
   * are still to be given to {@link #recheck}.
   */
  public void restore(List<ForeignKeys> stored, boolean isSameBinlog) {
    stored.forEach(keys -> known.put(keys.table(), keys));
    if (!isSameBinlog) {
      List.copyOf(known.keySet()).forEach(this::drop);
    }
  }

  public CascadeGraph cascades() {
    if (cascades == null || !toRecheck.isEmpty()) {
      cascades = read();
    }
    return cascades;
  }

  private CascadeGraph read() {
    Predicate<TableName> isDoubted = name -> toRecheck.stream().anyMatch(some -> some.test(name));
    List<ForeignKeys> fresh = new ArrayList<>();
    List<TableName> others = new ArrayList<>();
    CascadeGraph graph =
        new CascadeGraph(
            catalog::fold,
            tables.stream()
                .filter(table -> table.phase().isFlowing())
                .map(CapturedTable::name)
                .toList(),
            table -> {
              ForeignKeys kept = known.get(table);
              if (kept != null && !isHidden(kept) && !involves(kept, isDoubted)) {
                return kept;
              }
              ForeignKeys now = new ForeignKeyReader(catalog).read(table);
              if (kept != null && now.equals(kept.knownSince(null))) {
                return kept;
              }
              if (kept == null || isHidden(kept) || now.denied()) {
                fresh.add(now);
                return now;
              }
              others.add(table);
              return kept;
            });
    toRecheck.clear();
    BinlogPosition readAt = session.position();
    others.forEach(table -> differing.putIfAbsent(table, readAt));
    for (ForeignKeys keys : fresh) {
      ForeignKeys dated = keys.knownSince(keys.keys().isEmpty() ? readAt : since(keys, readAt));
      known.put(keys.table(), dated);
      store.accept(dated);
    }
    List.copyOf(known.keySet()).stream()
        .filter(table -> !graph.tables().contains(table))
        .forEach(this::drop);
    return graph;
  }

  /** A grant, or the creation of a missing parent, can tell more with no DDL on the table. */
  private static boolean isHidden(ForeignKeys keys) {
    return keys.denied()
        || keys.keys().stream()
            .flatMap(key -> key.parts().stream())
            .anyMatch(part -> part.parentPosition() < 0);
  }

  private static boolean involves(ForeignKeys keys, Predicate<TableName> names) {
    return names.test(keys.table()) || keys.keys().stream().map(ForeignKey::parent).anyMatch(names);
  }

  /**
   * The position after the last DDL that may have altered keys, which the server had at {@code
   * readAt}.
   */
  private BinlogPosition since(ForeignKeys keys, BinlogPosition readAt) {
    BinlogPosition now = reader.get();
    ddlAhead.removeIf(ddl -> !ddl.position.hasReached(now));
    BinlogPosition from = scannedTo == null || now.hasReached(scannedTo) ? now : scannedTo;
    if (!from.hasReached(readAt)) {
      scannedTo = readAt;
      boolean isWhole =
          BinlogScan.statements(
              config,
              from,
              readAt,
              LOOK_AHEAD,
              (position, statement) -> {
                StatementEffect effect = StatementEffect.of(statement, catalog::fold);
                if (effect.kind() != StatementEffect.Kind.NONE
                    && effect.kind() != StatementEffect.Kind.WRITE) {
                  ddlAhead.add(new Ddl(position, effect));
                }
              });
      if (!isWhole) {
        ddlAhead.add(
            new Ddl(
                new BinlogPosition(readAt.file(), readAt.offset() - 1),
                new StatementEffect(StatementEffect.Kind.UNKNOWN, TableSet.ALL, List.of())));
      }
    }
    return ddlAhead.stream()
        .filter(ddl -> ddl.effect.mayAlter(keys))
        .map(ddl -> new BinlogPosition(ddl.position.file(), ddl.position.offset() + 1))
        .reduce(now, (earlier, later) -> later);
  }

  private void drop(TableName table) {
    store.accept(requireNonNull(known.remove(table)).knownSince(null));
    differing.remove(table);
    cascades = null;
  }

  /** Whether the graph has exactly the keys that a table had at a position. */
  public boolean areKnownAt(TableName child, BinlogPosition position) {
    ForeignKeys keys = known.get(catalog.fold(child));
    return keys != null && keys.areKnownAt(position);
  }

  /** Whether the keys from or to some of these tables are only guessed at a position. */
  public boolean areGuessedAt(Predicate<TableName> names, BinlogPosition position) {
    return known.values().stream()
        .anyMatch(keys -> !keys.areKnownAt(position) && involves(keys, names));
  }

  /** Has the keys read again that DDL at a position may have altered. */
  public void follow(StatementEffect ddl, BinlogPosition position) {
    List.copyOf(known.values()).stream()
        .filter(keys -> keys.areKnownAt(position) && ddl.mayAlter(keys))
        .forEach(keys -> drop(keys.table()));
  }

  /** Whether the reader must go on before {@link #takeAlteredUnseen} can tell. */
  public boolean mayBeAlteredUnseen() {
    return !differing.isEmpty();
  }

  /** The tables whose keys were altered outside the binlog. They are read again. */
  public List<TableName> takeAlteredUnseen() {
    List<TableName> altered =
        differing.entrySet().stream()
            .filter(each -> reader.get().hasReached(each.getValue()))
            .map(Map.Entry::getKey)
            .toList();
    altered.forEach(this::drop);
    return altered;
  }

  void recheck(TableName table) {
    toRecheck.add(catalog.fold(table)::equals);
  }

  /** Compares the keys from and to some tables with the server's. */
  public void recheck(Predicate<TableName> names) {
    if (known.keySet().stream().anyMatch(names)) {
      toRecheck.add(names);
    }
  }
}
