package io.lakehop.cdc.capture;

import io.lakehop.cdc.binlog.StatementEffect;
import io.lakehop.cdc.capture.Admission.Licence;
import io.lakehop.cdc.server.Cascades;
import io.lakehop.cdc.server.Catalog;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.ResyncRequest;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableState;
import io.lakehop.contract.wire.TableState.Phase;
import io.lakehop.contract.wire.TopicNames;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The tables that hop 1 knows, and what starts, DDL and requests do to them. */
final class Tables {
  private final Config config;
  private final Catalog catalog;
  private final Admission admission;
  private final Map<TableName, CapturedTable> tables = new LinkedHashMap<>();
  private @Nullable Cascades cascades;

  Tables(Config config, Catalog catalog, Admission admission) {
    this.config = config;
    this.catalog = catalog;
    this.admission = admission;
  }

  /** Restores the tables of the last run, and adds those that the config or MySQL has gained. */
  void start(ControlLog log, BinlogPosition position) {
    for (TableState state : log.tables()) {
      Feed feed = state.feed();
      CapturedTable table =
          new CapturedTable(
              state, feed == null ? null : log.schema(state.table(), feed.schemaVersion()));
      tables.put(catalog.fold(state.table()), table);
      if (config.requireMysql().captures(state.table())) {
        admission.resume(table, position);
      } else {
        table.retire("The config no longer includes it.");
      }
    }
    discover(name -> true, position);
  }

  private void discover(Predicate<TableName> wanted, BinlogPosition position) {
    for (TableName name : catalog.capturedTables()) {
      if (wanted.test(name) && get(name) == null) {
        CapturedTable table = CapturedTable.unknown(name, position);
        Optional<TableName> rival = rivalForTopic(name);
        if (rival.isPresent()) {
          throw LakehopException.usage(
              "Tables %s and %s would share one Kafka topic. Add one to mysql.exclude."
                  .formatted(rival.get(), name));
        }
        tables.put(catalog.fold(name), table);
        admission.admit(table, position, Licence.REDEFINE, "it is new");
      }
    }
  }

  private Optional<TableName> rivalForTopic(TableName name) {
    String topic = TopicNames.of(config.name(), name);
    return tables.values().stream()
        .filter(table -> table.phase() != Phase.RETIRED)
        .filter(
            table ->
                Optional.ofNullable(table.feed())
                    .filter(feed -> feed.topic().equals(topic))
                    .isPresent())
        .map(CapturedTable::name)
        .findFirst();
  }

  @Nullable CapturedTable get(TableName name) {
    return tables.get(catalog.fold(name));
  }

  Collection<CapturedTable> all() {
    return tables.values();
  }

  Cascades cascades() {
    if (cascades == null) {
      cascades =
          new Cascades(
              catalog,
              all().stream()
                  .filter(table -> table.phase().isFlowing())
                  .map(CapturedTable::name)
                  .toList());
    }
    return cascades;
  }

  void rowsUnknown(Predicate<TableName> affected, BinlogPosition position, String reason) {
    for (CapturedTable table : all()) {
      if (affected.test(table.name())) {
        rowsUnknown(table.name(), position, reason);
      }
    }
  }

  void rowsUnknown(TableName name, BinlogPosition position, String reason) {
    CapturedTable table = get(name);
    if (table != null && table.followsAt(position)) {
      admission.readAgain(table, position, reason);
    }
  }

  void definitionChanged(StatementEffect ddl, BinlogPosition position) {
    for (CapturedTable table : configured()) {
      if (ddl.touches().test(table.name()) && table.isCurrentAt(position)) {
        boolean unharmed =
            ddl.kind() == StatementEffect.Kind.INDEXES
                && table.phase().isFlowing()
                && admission.isUnchanged(table);
        if (!unharmed) {
          admission.admit(
              table, position, Licence.REFRESH, "a DDL statement may have changed its rows");
        }
      }
    }
    discover(ddl.touches(), position);
    cascades = null;
  }

  /** Anything may have happened to any table between two positions. */
  void binlogLost(BinlogPosition position, String reason) {
    configured().forEach(table -> admission.admit(table, position, Licence.REFRESH, reason));
    cascades = null;
  }

  void serve(ResyncRequest request, BinlogPosition position) {
    CapturedTable table = get(request.table());
    if (table == null || request.id().equals(table.state().servedRequest())) {
      return;
    }
    table.served(request);
    if (config.requireMysql().captures(table.name())) {

      admission.admit(
          table,
          position,
          request.rebuild() ? Licence.REBUILD : Licence.REDEFINE,
          "a resync was asked for");
      cascades = null;
    }
  }

  private List<CapturedTable> configured() {
    return all().stream().filter(table -> config.requireMysql().captures(table.name())).toList();
  }
}
