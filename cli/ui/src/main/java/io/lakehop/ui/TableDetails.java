package io.lakehop.ui;

import io.lakehop.hive.publish.HiveView;
import io.lakehop.hive.publish.PublishedState;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.DerivedConfig;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.text.Output;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * What the page shows in a table's panel: its schema history, and its files in each target.
 *
 * @param versions the latest first
 * @param failure why the table's files could not be read
 * @param failureCode set if the failure is a known problem, which the page may already show
 */
record TableDetails(
    List<Version> versions,
    @Nullable IcebergTable iceberg,
    @Nullable HiveTable hive,
    @Nullable String sql,
    @Nullable String failure,
    @Nullable ProblemCode failureCode) {
  private static final int MOST_PARTITIONS = 500;

  /** A schema version, and how it differs from the one before. */
  record Version(int version, List<String> changes) {}

  record IcebergTable(
      String name,
      String location,
      int format,
      List<String> columns,
      List<String> partitionBy,
      long dataFiles,
      long deleteFiles,
      long bytes,
      long snapshots,
      boolean rebuilding) {}

  /** {@code partitions} lists only the last few hundred of {@code partitionCount}. */
  record HiveTable(
      String name, String location, long files, int partitionCount, List<Partition> partitions) {}

  record Partition(String name, long rows, int files, boolean complete) {}

  static TableDetails of(Config config, TableName table, List<TableSchema> schemas) {
    List<Version> versions = new ArrayList<>();
    for (int i = schemas.size() - 1; i >= 0; i--) {
      TableSchema schema = schemas.get(i);
      List<String> changes = i == 0 ? first(schema) : changes(schemas.get(i - 1), schema);
      versions.add(new Version(schema.version(), changes));
    }
    Optional<DerivedConfig> derived = config.derived(table);
    String sql = derived.map(DerivedConfig::sql).orElse(null);
    if (config.lake() == null) {
      String why = "The config has no lake section, so its files are not shown.";
      return new TableDetails(versions, null, null, sql, why, null);
    }
    TableOptions options =
        derived
            .map(DerivedConfig::options)
            .or(() -> config.stream(table).map(StreamConfig::options))
            .or(
                () ->
                    config.streams().stream()
                        .filter(entry -> schemas.isEmpty() && entry.glob().matches(table))
                        .findFirst()
                        .map(StreamConfig::options))
            .orElse(config.optionsFor(table));
    List<Store> stores = config.storesFor(options);
    try (Lake lake = Lakes.openReadOnly(config)) {
      IcebergTable iceberg = stores.contains(Store.ICEBERG) ? iceberg(lake, table, options) : null;
      HiveTable hive = stores.contains(Store.HIVE) ? hive(lake, table, options) : null;
      return new TableDetails(versions, iceberg, hive, sql, null, null);
    } catch (IOException | RuntimeException e) {
      ProblemCode code =
          Causes.find(e, TableProblem.class)
              .map(TableProblem::problem)
              .or(() -> LakehopException.within(e).map(LakehopException::problem))
              .map(Problem::code)
              .orElse(null);
      return new TableDetails(versions, null, null, sql, StatusPoller.messageOf(e), code);
    }
  }

  private static List<String> first(TableSchema schema) {
    return List.of(
        Output.count(schema.columns().size(), "column")
            + ", "
            + (schema.key().isEmpty() ? "no key" : "key " + String.join(", ", schema.key())));
  }

  private static List<String> changes(TableSchema before, TableSchema after) {
    List<String> changes = new ArrayList<>();
    before.columns().stream()
        .filter(old -> after.column(old.id()).isEmpty())
        .forEach(old -> changes.add("dropped " + old.name()));
    for (Column now : after.columns()) {
      Column old = before.column(now.id()).orElse(null);
      if (old == null) {
        changes.add("added " + now.name() + " " + now.mysqlType());
        continue;
      }
      if (!old.name().equals(now.name())) {
        changes.add("renamed " + old.name() + " to " + now.name());
      }
      if (!old.mysqlType().equals(now.mysqlType())) {
        changes.add(now.name() + " went from " + old.mysqlType() + " to " + now.mysqlType());
      }
      if (old.mask() != now.mask()) {
        changes.add(
            now.name()
                + (now.mask() == null ? " lost its mask" : " is masked: " + now.mask().key()));
      }
    }
    if (!Column.ids(before.keyColumns()).equals(Column.ids(after.keyColumns()))) {
      changes.add("key " + String.join(", ", after.key()));
    }
    return changes.isEmpty() ? List.of("the order or the settings of its columns") : changes;
  }

  private static @Nullable IcebergTable iceberg(Lake lake, TableName name, TableOptions options) {
    LakeTableId place = lake.place(Store.ICEBERG, name, options.name());
    Table view = lake.findForWriting(place).orElse(null);
    if (view == null) {
      return null;
    }
    Table table = Rebuild.shown(view);
    Map<String, String> totals =
        table.currentSnapshot() == null ? Map.of() : table.currentSnapshot().summary();
    return new IcebergTable(
        place.toString(),
        table.location(),
        TableUtil.formatVersion(table),
        table.schema().columns().stream()
            .map(column -> column.name() + " " + column.type())
            .toList(),
        TableLayout.partitioningOf(table).stream().map(Object::toString).toList(),
        PropertyUtil.propertyAsLong(totals, "total-data-files", 0),
        PropertyUtil.propertyAsLong(totals, "total-delete-files", 0),
        PropertyUtil.propertyAsLong(totals, "total-files-size", 0),
        StreamSupport.stream(table.snapshots().spliterator(), false)
            .filter(snapshot -> !Rebuild.isPointer(snapshot))
            .count(),
        Rebuild.isUnderWay(view));
  }

  private static @Nullable HiveTable hive(Lake lake, TableName name, TableOptions options)
      throws IOException {
    LakeTableId place = lake.place(Store.HIVE, name, options.name());
    Table ledger = lake.find(place).orElse(null);
    if (ledger == null) {
      return null;
    }
    List<PublishedState.Partition> all = HiveView.partitions(lake, place, ledger);
    List<Partition> named =
        all.stream()
            .filter(each -> !each.values().isEmpty())
            .map(each -> new Partition(each.home(), each.rows(), each.files(), each.complete()))
            .sorted(Comparator.comparing(Partition::name).reversed())
            .toList();
    return new HiveTable(
        place.toString(),
        place.requireFolder(),
        all.stream().mapToLong(PublishedState.Partition::files).sum(),
        named.size(),
        named.stream().limit(MOST_PARTITIONS).toList());
  }
}
