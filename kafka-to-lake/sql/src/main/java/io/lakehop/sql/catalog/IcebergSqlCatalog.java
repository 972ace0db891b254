package io.lakehop.sql.catalog;

import static io.lakehop.sql.check.SqlErrors.badQuery;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.changes.ProjectedScan;
import io.lakehop.iceberg.changes.TableChanges;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.PartitionField;
import io.lakehop.model.config.Store;
import io.lakehop.model.process.Quietly;
import io.lakehop.sql.changelog.ChangelogSource;
import io.lakehop.sql.changelog.FlinkRows;
import io.lakehop.sql.changelog.SourceFactory;
import io.lakehop.sql.check.SqlErrors;
import io.lakehop.sql.cut.ControlReader;
import io.lakehop.sql.cut.CutFinder;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkCatalog;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.source.IcebergTableSource;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * Iceberg's Flink SQL catalog, with three changes: a streaming read includes deletes, time travel
 * works, and no table that a pipeline owns can be changed.
 */
public final class IcebergSqlCatalog extends FlinkCatalog {
  /** An option of {@code CREATE TABLE}, with the same syntax as the config key of this name. */
  private static final String PARTITION_BY = "partition-by";

  private static final String TRAVELLED_TO = "lakehop.snapshot-id";

  private static final List<String> HINTS =
      List.of("snapshot-id", "as-of-timestamp", "tag", "branch", "start-snapshot-id", "split-size");

  private final Config config;
  private final Lake lake;
  private final StatementWatch watch;
  private final @Nullable Supplier<Config> withKafka;
  private final @Nullable ControlReader control;
  private final CutFinder finder;

  /** {@code withKafka} gives the config with its {@code kafka} section, if it has one. */
  public IcebergSqlCatalog(
      String name,
      Config config,
      Lake lake,
      StatementWatch watch,
      @Nullable Supplier<Config> withKafka) {
    super(name, "default", Namespace.empty(), new OpenCatalog(lake), Map.of(), false, 0);
    this.config = config;
    this.lake = lake;
    this.watch = watch;
    this.withKafka = withKafka;
    this.control = withKafka == null ? null : new ControlReader(withKafka, false);
    this.finder = new CutFinder(config, lake, control);
  }

  /** Is never serialized: only Iceberg's table factory would do that, and it is replaced here. */
  private record OpenCatalog(Lake lake) implements CatalogLoader {
    @Override
    public Catalog loadCatalog() {
      return lake.icebergCatalog();
    }

    @Override
    public CatalogLoader clone() {
      return this;
    }
  }

  /** The parts of a table's name. {@code t$snapshots} and the like are metadata tables. */
  private String[] levels(ObjectPath path) {
    String name = path.getObjectName();
    int dollar = name.lastIndexOf('$');
    boolean isMetadata = dollar > 0 && MetadataTableType.from(name.substring(dollar + 1)) != null;
    LakeTableId place =
        lake.place(
            Store.ICEBERG, path.getDatabaseName(), isMetadata ? name.substring(0, dollar) : name);
    return isMetadata
        ? new String[] {place.database(), place.name(), name.substring(dollar + 1)}
        : new String[] {place.database(), place.name()};
  }

  private LakeTableId place(ObjectPath path) {
    return lake.place(Store.ICEBERG, path.getDatabaseName(), path.getObjectName());
  }

  private Table load(ObjectPath path) throws TableNotExistException {
    try {
      return catalog().loadTable(TableIdentifier.of(levels(path)));
    } catch (NoSuchTableException e) {
      throw new TableNotExistException(getName(), path, e);
    }
  }

  /** A folder catalog has no root until its first table. */
  @Override
  public List<String> listDatabases() {
    try {
      return super.listDatabases();
    } catch (NoSuchNamespaceException e) {
      return List.of();
    }
  }

  /**
   * A session starts in {@code default}, and may keep temporary tables there, though no catalog
   * need have it.
   */
  @Override
  public List<String> listTables(String database) throws DatabaseNotExistException {
    return database.equals(getDefaultDatabase()) && !databaseExists(database)
        ? List.of()
        : super.listTables(database);
  }

  @Override
  public boolean tableExists(ObjectPath path) {
    return catalog().tableExists(TableIdentifier.of(levels(path)));
  }

  /** Hides Lakehop's properties, or {@code LIKE} would copy them and make the copy a pipeline's. */
  @Override
  public CatalogTable getTable(ObjectPath path) throws TableNotExistException {
    Table table = load(path);
    Map<String, String> options = new HashMap<>(table.properties());
    options.keySet().removeIf(key -> key.startsWith("lakehop."));
    List<PartitionField> partitioning = TableLayout.partitioningOf(table);
    boolean isPlain =
        partitioning.stream()
            .allMatch(field -> field.transform() == PartitionField.Transform.IDENTITY);
    if (!isPlain) {
      options.put(PARTITION_BY, partitioning.stream().map(Object::toString).collect(joining(", ")));
    }
    return describe(table.schema(), options)
        .partitionKeys(
            isPlain ? partitioning.stream().map(PartitionField::column).toList() : List.of())
        .build();
  }

  @Override
  public CatalogTable getTable(ObjectPath path, long epochMillis) throws TableNotExistException {
    Table table = load(path);
    Long id = SnapshotUtil.nullableSnapshotIdAsOfTime(table, epochMillis);
    if (id == null) {
      throw badQuery(
          "%s has no snapshot as old as %s. See `%s$snapshots` for those that it has, and raise its keep-history for more."
              .formatted(path, Instant.ofEpochMilli(epochMillis), path.getObjectName()));
    }
    watch.reads(path, id.toString());
    return describe(
            SnapshotUtil.schemaFor(table, id),
            Map.of(TRAVELLED_TO, id.toString(), "snapshot-id", id.toString()))
        .snapshot(epochMillis)
        .build();
  }

  private static CatalogTable.Builder describe(Schema columns, Map<String, String> options) {
    Map<String, String> all = new TreeMap<>(options);
    all.put("connector", SourceFactory.NAME);
    return FlinkRows.table(columns.columns()).options(all);
  }

  @Override
  public void createTable(ObjectPath path, CatalogBaseTable table, boolean ifAbsent)
      throws TableAlreadyExistException {
    Map<String, String> options = new HashMap<>(table.getOptions());
    String connector = requireNonNullElse(options.remove("connector"), SourceFactory.NAME);
    if (!(table instanceof ResolvedCatalogTable wanted)
        || !connector.equals(SourceFactory.NAME)
        || wanted.getResolvedSchema().getColumns().stream()
            .anyMatch(column -> !column.isPhysical())) {
      throw badQuery(
          "The catalog holds only Iceberg tables, with plain columns. For a view or another connector, write CREATE TEMPORARY.");
    }
    // A primary key is dropped: Iceberg's sink would remove only some of the rows that share one.
    Schema columns = new Schema(FlinkSchemaUtil.convert(wanted.getResolvedSchema()).columns());
    String partitionBy = options.remove(PARTITION_BY);
    List<PartitionField> fields =
        wanted.isPartitioned() || partitionBy == null
            ? wanted.getPartitionKeys().stream()
                .map(column -> new PartitionField(PartitionField.Transform.IDENTITY, column, 0))
                .toList()
            : Stream.of(partitionBy.split(",(?![^(]*\\))"))
                .filter(text -> !text.isBlank())
                .map(text -> PartitionField.parse(text.strip()))
                .toList();
    PartitionSpec.Builder spec = PartitionSpec.builderFor(columns);
    fields.forEach(field -> TableLayout.add(spec, field, field.column()));
    String location = options.remove("location");
    try {
      lake.build(place(path), columns)
          .withPartitionSpec(spec.build())
          .withLocation(location)
          .withProperties(options)
          .create();
      watch.onFailure(() -> catalog().dropTable(TableIdentifier.of(levels(path))));
    } catch (AlreadyExistsException e) {
      if (!ifAbsent) {
        throw new TableAlreadyExistException(getName(), path, e);
      }
    }
  }

  private static void checkHasRef(ObjectPath path, Table table, String ref) {
    if (!table.refs().containsKey(ref)) {
      throw badQuery(
          "%s has no tag or branch %s. See `%s$refs` for those that it has."
              .formatted(path, ref, path.getObjectName()));
    }
  }

  private void checkNotOwned(ObjectPath path) {
    String owner =
        lake.find(place(path)).map(table -> table.properties().get(Ownership.OWNER)).orElse(null);
    if (owner != null) {
      throw SqlErrors.owned(
          path,
          owner,
          "Change its source, or make a copy with CREATE TABLE ... AS SELECT. Once the pipeline no longer has it, ALTER TABLE %s RESET ('%s') makes it yours."
              .formatted(path, Ownership.OWNER));
    }
  }

  @Override
  public void dropTable(ObjectPath path, boolean ifPresent) throws TableNotExistException {
    checkNotOwned(path);
    super.dropTable(path, ifPresent);
  }

  @Override
  public void renameTable(ObjectPath path, String name, boolean ifPresent)
      throws TableNotExistException, TableAlreadyExistException {
    checkNotOwned(path);
    super.renameTable(path, name, ifPresent);
  }

  @Override
  public void alterTable(ObjectPath path, CatalogBaseTable table, boolean ifPresent)
      throws TableNotExistException {
    checkNotOwned(path);
    super.alterTable(path, table, ifPresent);
  }

  @Override
  public void alterTable(
      ObjectPath path, CatalogBaseTable table, List<TableChange> changes, boolean ifPresent)
      throws TableNotExistException {
    if (changes.equals(List.of(TableChange.reset(Ownership.OWNER)))) {
      load(path).updateProperties().remove(Ownership.OWNER).commit();
      return;
    }
    checkNotOwned(path);
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetOption option && option.getKey().equals(PARTITION_BY)) {
        throw badQuery(
            "A table's partition-by can't be altered here. Copy it to a new table with CREATE TABLE ... AS SELECT.");
      }
    }
    super.alterTable(path, table, changes, ifPresent);
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new TableFactory());
  }

  @Override
  public void close() {
    Quietly.close(control);
    lake.close();
  }

  private final class TableFactory implements SourceFactory, DynamicTableSinkFactory {
    @Override
    public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
      ObjectPath path = context.getObjectIdentifier().toObjectPath();
      Map<String, String> options = context.getCatalogTable().getOptions();
      Table table = catalog().loadTable(TableIdentifier.of(levels(path)));
      Set<String> own = new HashSet<>(table.properties().keySet());
      own.addAll(List.of(PARTITION_BY, TRAVELLED_TO, "streaming", "monitor-interval"));
      SourceFactory.checkHints(context, own, HINTS);
      watch.reads(path, options.get(TRAVELLED_TO));
      Stream.ofNullable(options.getOrDefault("tag", options.get("branch")))
          .forEach(ref -> checkHasRef(path, table, ref));
      boolean isOfThePast =
          Stream.of("snapshot-id", "as-of-timestamp", "tag", "branch")
              .anyMatch(options::containsKey);
      for (String key : List.of("snapshot-id", "start-snapshot-id", "as-of-timestamp")) {
        if (!options.getOrDefault(key, "0").matches("\\d{1,19}")) {
          throw badQuery(
              "The hint %s takes a number: a snapshot's id, or for a time its epoch milliseconds."
                  .formatted(key));
        }
      }
      boolean isOfThePresent = levels(path).length == 2 && !isOfThePast;
      Optional<StatementCut> cut =
          isOfThePresent
                  && !options.containsKey("start-snapshot-id")
                  && context.getConfiguration().get(CutFinder.ENABLED)
              ? watch.cut(() -> new StatementCut(finder, withKafka))
              : Optional.empty();
      if (SourceFactory.isStreaming(context) && isOfThePresent) {
        return new ChangelogSource(
            config,
            ProjectedScan.of(place(path), table),
            PropertyUtil.propertyAsLong(options, "start-snapshot-id", TableChanges.START),
            cut.map(common -> common.addStreaming(place(path), table)).orElse(null),
            scan -> {});
      }
      if (Boolean.parseBoolean(options.get("streaming"))
          || options.containsKey("start-snapshot-id")) {
        throw badQuery(
            "Iceberg's own incremental read would leave out updates and deletes. SET 'execution.runtime-mode' = 'streaming' to read the changes of %s."
                .formatted(path));
      }
      TableLoader loader =
          new LakeTableLoader(
              config, levels(path), PropertyUtil.propertyAsNullableLong(options, TRAVELLED_TO));
      ResolvedSchema columns = context.getCatalogTable().getResolvedSchema();
      Map<String, String> readOptions = new HashMap<>(options);
      // With a hint for an earlier snapshot, rows have today's columns, but Iceberg would bind
      // filters to the snapshot's.
      return new BatchSource(
          new IcebergTableSource(loader, columns, readOptions, context.getConfiguration()),
          readOptions,
          isOfThePast && !options.containsKey(TRAVELLED_TO)
              ? filter -> false
              : BatchSource.fitting(FlinkSchemaUtil.convert(columns)),
          columns.getColumnNames(),
          cut.map(common -> common.addBatch(place(path), table)).orElse(read -> Optional.empty()));
    }

    @Override
    public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
      ObjectPath path = context.getObjectIdentifier().toObjectPath();
      checkNotOwned(path);

      AppendSink sink =
          new AppendSink(
              lake.find(place(path)).orElseThrow(),
              new LakeTableLoader(config, levels(path), null),
              context);
      watch.onceWritten(sink::finish);
      return sink;
    }
  }
}
