package io.lakehop.cdc.capture;

import io.lakehop.cdc.progress.MarkTracker;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.ForeignKeyCache;
import io.lakehop.cdc.unlogged.BinlogReader;
import io.lakehop.cdc.unlogged.RelatedTables;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ForeignKey;
import io.lakehop.model.state.OwedWork;
import io.lakehop.mysql.binlog.BinlogListener;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.binlog.RowsEvent;
import io.lakehop.mysql.binlog.TableMap;
import io.lakehop.mysql.ddl.StatementEffect;
import io.lakehop.mysql.ddl.TableSet;
import io.lakehop.mysql.schema.CascadeGraph;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.schema.ShadowTables;
import io.lakehop.mysql.schema.StorageEngines;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Passes the binlog's events on: rows to their topics, and all else to the tables' lifecycles. */
final class ChangePublisher implements BinlogListener, BinlogReader {
  private static final String THROUGH_MERGE = "it may have been written through a MERGE table";

  private final RowPublisher publisher;
  private final HeldTables held;
  private final InformationSchema catalog;
  private final MarkTracker marks;
  private final CutSchedule cuts;
  private final ForeignKeyCache foreignKeys;
  private final IndirectWrites indirectWrites;

  private final TableRegistry tables;
  private final DdlHandler ddlHandler;

  private final Supplier<BinlogPosition> position;

  /**
   * Makes the listener.
   *
   * @param position gives the start of the transaction that is being decoded
   */
  ChangePublisher(
      RowPublisher publisher,
      HeldTables held,
      DdlHandler ddlHandler,
      MarkTracker marks,
      CutSchedule cuts,
      Supplier<BinlogPosition> position) {
    this.publisher = publisher;
    this.held = held;
    this.tables = publisher.tables();
    this.ddlHandler = ddlHandler;

    this.catalog = ddlHandler.catalog();
    this.marks = marks;
    this.cuts = cuts;
    this.foreignKeys = tables.foreignKeys();
    this.indirectWrites = new IndirectWrites(catalog, tables);
    this.position = position;
  }

  @Override
  public void begin(Commit commit) {
    cuts.begin(commit, position.get());
  }

  @Override
  public void openedTogether(List<TableMap> opened) {
    indirectWrites.partsAmong(opened).forEach(part -> rowsUnknown(part, THROUGH_MERGE));
  }

  @Override
  public boolean wants(TableName name) {
    return publisher.wants(name);
  }

  @Override
  public void rows(RowsEvent event) {
    cuts.beforeChange();
    CapturedTable table = publisher.tableOf(event, position());
    if (table != null) {
      held.admit(event, publisher.unlogged().indexesFor(event, table), this);
    }
    List<CapturedTable> reached = publisher.unlogged().reachedBy(event);
    held.admit(event, reached, this);
    publisher.send(event, reached, this);
  }

  @Override
  public BinlogPosition position() {
    return position.get();
  }

  @Override
  public OwedWork.Moment moment() {
    return new OwedWork.Moment(position(), marks.times().ofChange());
  }

  @Override
  public boolean sendsTo(CapturedTable table) {
    return table.pending().held() == null;
  }

  @Override
  public void statement(LoggedStatement statement) {
    StatementEffect effect = StatementEffect.of(statement, catalog::fold);
    if (effect.kind() != StatementEffect.Kind.WRITE) {
      indirectWrites.forget();
    }
    if (effect.kind() != StatementEffect.Kind.NONE
        && tables.all().stream().map(CapturedTable::name).anyMatch(effect.touches())) {
      cuts.beforeChange();
      // A statement may send no record, but a cut that shows it must not have an earlier time.
      marks.times().ofChange();
    }
    switch (effect.kind()) {
      case NONE -> {}
      case GRANT -> tables.granted();
      case ALTER, TRUNCATE, REPLACE, UNKNOWN -> follow(statement, effect);
      case WRITE -> {
        TableSet written =
            indirectWrites.mayReachFurther(statement, effect.touches())
                ? TableSet.ALL
                : effect.touches();
        tables.rowsUnknown(
            written,
            position.get(),
            "a session logged a statement in place of its rows (if that is how a tool keeps its own table, add that table to mysql.exclude)");
        cascadeAnyChange(written);
      }
    }
  }

  private void follow(LoggedStatement statement, StatementEffect ddl) {
    held.endBefore(ddl, position());
    foreignKeys.cascades();
    boolean keysWereAhead = foreignKeys.areGuessedAt(withSuccessors(ddl), position());
    if (ddl.kind() == StatementEffect.Kind.TRUNCATE) {
      ddl.touches()
          .names()
          .orElse(List.of())
          .forEach(
              name ->
                  tables.rowsUnknown(indirectWrites.partsOf(name), position.get(), THROUGH_MERGE));
    }

    ddlHandler.follow(statement, ddl, position.get());
    if (keysWereAhead) {
      catchUpOnCascades(ddl);
    }
    foreignKeys.follow(ddl, position());
  }

  private static Predicate<TableName> withSuccessors(StatementEffect ddl) {
    return ddl.touches()
        .or(table -> ShadowTables.successorsOf(table).stream().anyMatch(ddl.touches()));
  }

  /** A table without transactions keeps a write that the crash cut off before it was logged. */
  @Override
  public void serverCrashed() {
    String lapses = marks.lapses();
    if (!lapses.isEmpty()) {
      allRowsUnknown("MySQL crashed with " + lapses + ", so its binlog may differ from its tables");
      return;
    }
    tables.rowsUnknown(
        table ->
            catalog
                .engine(table)
                .filter(engine -> !StorageEngines.isTransactional(engine))
                .isPresent(),
        position.get(),
        "MySQL crashed, and its engine has no transactions");
  }

  @Override
  public void rowsUnknown(TableName table, String reason) {
    tables.rowsUnknown(table, position.get(), reason);
    cascadeAnyChange(table);
  }

  /**
   * Makes up for cascades that may have been missed, because rows before this DDL were checked
   * against the foreign keys and column positions as they are after it.
   */
  private void catchUpOnCascades(StatementEffect ddl) {
    if (ddl.dropsConstraint()) {
      tables.rowsUnknown(
          withSuccessors(ddl).and(table -> !foreignKeys.areKnownAt(table, position())),
          position.get(),
          "it lost a constraint, which may have been a foreign key that cascaded");
    }
    CascadeGraph cascades = foreignKeys.cascades();
    for (TableName parent : cascades.parents().stream().filter(ddl.touches()).toList()) {
      for (ForeignKey key : cascades.keysTo(parent)) {
        boolean isGuessed = !foreignKeys.areKnownAt(key.child(), position());
        boolean mayHaveMissed =
            ddl.mayChangeForeignKeys()
                && (isGuessed || !foreignKeys.areKnownAt(parent, position()));
        if (mayHaveMissed) {
          tables.related().giveUp(key, true, position());
        }
        if (mayHaveMissed || (isGuessed && ddl.movesColumns())) {
          tables.related().giveUp(key, false, position());
        }
      }
    }
  }

  private void cascadeAnyChange(TableSet changed) {
    foreignKeys.cascades().parents().stream().filter(changed).forEach(this::cascadeAnyChange);
  }

  private void cascadeAnyChange(TableName parent) {
    tables
        .related()
        .rowsUnknown(
            foreignKeys.cascades().from(parent).onAnyChange(),
            position(),
            RelatedTables.reason(parent));
  }

  @Override
  public void allRowsUnknown(String reason) {
    tables.rowsUnknown(table -> true, position.get(), reason);
  }
}
