package io.lakehop.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.StagedTable;
import io.lakehop.model.config.LakeConfig;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** The configured stores (Iceberg, Hive), and where each table goes in them. */
public final class Lake implements AutoCloseable {
  private static final Duration PROBE_INTERVAL = Duration.ofSeconds(2);

  private final LakeConfig config;
  private final @Nullable IcebergCatalog iceberg;
  private final Map<Store, Warehouse> warehouses = new EnumMap<>(Store.class);
  private final Map<String, Table> staged = new ConcurrentHashMap<>();
  private Instant probedAt = Instant.MIN;
  private @Nullable LakehopException outage;

  /**
   * Opens the Iceberg catalog, if the config has one. No metastore is contacted until it is needed.
   *
   * @param others makes the warehouse of each other store
   * @param readOnly whether to create nothing, not even a JDBC catalog's own tables
   */
  public Lake(
      LakeConfig config,
      Configuration hadoop,
      Function<Store, Warehouse> others,
      boolean readOnly) {
    WorkerPool.widen();
    this.config = config;
    this.iceberg = config.iceberg() == null ? null : new IcebergCatalog(config, hadoop, readOnly);
    for (Store store : config.stores()) {
      warehouses.put(store, store == Store.ICEBERG ? iceberg() : others.apply(store));
    }
  }

  /** Throws unless the store can be used, and returns a description of it. Changes nothing. */
  public String check(Store store) {
    return warehouse(store).check();
  }

  /** Throws if every store is down. Tables that fail together share one probe. */
  synchronized void checkAnyStoreAnswers() {
    if (Instant.now().isAfter(probedAt.plus(PROBE_INTERVAL))) {
      List<LakehopException> outages =
          config.stores().stream().flatMap(store -> outageOf(store).stream()).toList();
      outage = outages.size() == config.stores().size() ? outages.get(0) : null;
      probedAt = Instant.now();
    }
    if (outage != null) {
      throw outage;
    }
  }

  private Optional<LakehopException> outageOf(Store store) {
    try {
      check(store);
      warehouse(store).ping();
      return Optional.empty();
    } catch (LakehopException e) {
      return Optional.of(e).filter(any -> e.fault() == LakehopException.Fault.OUTAGE);
    }
  }

  private IcebergCatalog iceberg() {
    return requireNonNull(iceberg);
  }

  public Warehouse warehouse(Store store) {
    return requireNonNull(warehouses.get(store));
  }

  /** The raw catalog, for callers that write or drop tables other than the pipeline's. */
  public Catalog icebergCatalog() {
    return iceberg().catalog();
  }

  /**
   * Names a source table in a store. {@code configured} is the table's {@code name} in the config.
   * Throws a {@link TableProblem} if the name would lead out of the table's own folder.
   */
  public LakeTableId place(Store store, TableName table, @Nullable String configured) {
    String database =
        (store == Store.HIVE ? config.requireHive().database() : config.requireIceberg().database())
            .replace("{db}", table.database());
    String name = table.table();
    if (configured != null) {
      int dot = configured.indexOf('.');
      database = dot < 0 ? database : configured.substring(0, dot);
      name = configured.substring(dot + 1);
    }
    return place(store, database, name);
  }

  public LakeTableId place(Store store, String database, String name) {
    return warehouse(store).place(database, name);
  }

  /** Whether the Iceberg table has a storage handler, through which Hive itself reads it. */
  boolean hasStorageHandler(LakeTableId place) {
    return !place.isHive() && iceberg().hasStorageHandler(place);
  }

  /** In Nessie, other branches of the catalog may still need a table's old files. */
  public boolean isNessie() {
    return config.iceberg() != null && config.iceberg().type().equals("nessie");
  }

  /** Begins to create a table, and creates its database if that is missing. */
  public Catalog.TableBuilder build(LakeTableId place, Schema schema) {
    return warehouse(place.store()).build(place, schema);
  }

  /** Lets {@link #load} return a {@link StagedTable}, which no one else can see yet. */
  void stage(LakeTableId place, Transaction creation) {
    staged.put(place.toString(), StagedTable.of(creation, () -> iceberg().load(place)));
  }

  void forgetStaged(LakeTableId place) {
    staged.remove(place.toString());
  }

  /** Finds an Iceberg table as readers see it, or a Hive table's ledger. */
  public Optional<Table> find(LakeTableId place) {
    return warehouse(place.store()).find(place);
  }

  /** Like {@link #find}, but gives the table's {@link Rebuild} if one is under way. */
  public Optional<Table> findForWriting(LakeTableId place) {
    return find(place).map(Rebuild::of);
  }

  /** The table to write to, which may be a {@link Rebuild}. */
  public Table load(LakeTableId place) {
    Table own = place.isHive() ? null : staged.get(place.toString());
    if (own != null && StagedTable.is(own)) {
      return Rebuild.of(own);
    }
    return Rebuild.of(warehouse(place.store()).load(place));
  }

  @Override
  public void close() {
    warehouses.values().forEach(Quietly::close);
  }
}
