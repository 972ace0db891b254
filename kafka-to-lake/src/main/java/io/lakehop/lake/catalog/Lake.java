package io.lakehop.lake.catalog;

import static java.util.Objects.requireNonNull;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.HiveConfig;
import io.lakehop.contract.config.LakeConfig;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Store;
import io.lakehop.contract.wire.TableName;
import io.lakehop.lake.hive.HiveFolder;
import io.lakehop.lake.hive.MetastoreClient;
import io.lakehop.lake.storage.HadoopSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.util.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** The configured stores, and where each table goes in them. */
public final class Lake implements AutoCloseable {
  private static final Duration PROBES = Duration.ofSeconds(2);

  private final LakeConfig config;
  private final @Nullable IcebergCatalog iceberg;
  private final @Nullable HiveWarehouse hive;
  private final Map<String, Table> unborn = new ConcurrentHashMap<>();
  private Instant probedAt = Instant.MIN;
  private @Nullable LakehopException outage;

  /** A metastore is not contacted until it is needed. */
  public Lake(Config pipeline) {
    this(pipeline, false);
  }

  private Lake(Config pipeline, boolean onlyLooks) {
    WorkerPool.widen();
    this.config = pipeline.requireLake();
    Configuration hadoop = HadoopSettings.of(config.hadoop());
    this.iceberg = config.iceberg() == null ? null : new IcebergCatalog(config, hadoop, onlyLooks);
    this.hive = config.hive() == null ? null : new HiveWarehouse(config, hadoop);
  }

  /** One that does not even create a JDBC catalog's own tables. */
  public static Lake toLookAt(Config pipeline) {
    return new Lake(pipeline, true);
  }

  /** Throws unless a store and its warehouse can be used, and says what it is. Changes nothing. */
  public String check(Store store) {
    return store == Store.HIVE
        ? "Hive metastore at " + warehouse().check()
        : "Iceberg catalog, " + iceberg().check();
  }

  /** Throws if every store is away. Tables that fail together share one look. */
  synchronized void checkAnyStoreAnswers() {
    if (Instant.now().isAfter(probedAt.plus(PROBES))) {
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
      if (store == Store.ICEBERG) {
        iceberg().ping();
      }
      return Optional.empty();
    } catch (LakehopException e) {
      return Optional.of(e).filter(any -> e.fault() == LakehopException.Fault.OUTAGE);
    }
  }

  private IcebergCatalog iceberg() {
    return requireNonNull(iceberg);
  }

  private HiveWarehouse warehouse() {
    return requireNonNull(hive);
  }

  /** For those who write or drop tables beside ours. */
  public Catalog icebergCatalog() {
    return iceberg().catalog();
  }

  public HiveConfig hive() {
    return config.requireHive();
  }

  public MetastoreClient metastore() {
    return warehouse().metastore();
  }

  /** Whether the metastore can hold this partition value of a table. */
  public boolean metastoreKeeps(String value, Place place) {
    return warehouse().keeps(value, place);
  }

  public HiveFolder folder(Place place) {
    return folder(place.requireFolder());
  }

  public HiveFolder folder(String location) {
    return warehouse().folder(location);
  }

  /**
   * Where a table goes.
   *
   * @param configured its {@code name} in the config
   * @throws TableProblem if that would lead out of the table's own folder
   */
  public Place place(Store store, TableName table, @Nullable String configured) {
    String database =
        (store == Store.HIVE ? hive().database() : config.requireIceberg().database())
            .replace("{db}", table.database());
    String name = table.table();
    if (configured != null) {
      int dot = configured.indexOf('.');
      database = dot < 0 ? database : configured.substring(0, dot);
      name = configured.substring(dot + 1);
    }
    return place(store, database, name);
  }

  public Place place(Store store, String database, String name) {
    return store == Store.HIVE
        ? warehouse().place(database, name)
        : iceberg().place(database, name);
  }

  static TableProblem unfitName(String database, String name) {
    return new TableProblem(
        ProblemCode.UNFIT_NAME,
        "%s.%s can't name a folder in the lake. Give the table another name in the config, with `name: database.table`, and restart."
            .formatted(database, name));
  }

  /** Whether Hive itself reads the Iceberg table there. */
  boolean hasStorageHandler(Place place) {
    return !place.isHive() && iceberg().hasStorageHandler(place);
  }

  /** Whether other references of the catalog may need a table's old files. */
  public boolean isNessie() {
    return config.iceberg() != null && config.iceberg().type().equals("nessie");
  }

  void willWrite(Place place) {
    if (!place.isHive()) {
      iceberg().willWrite(place);
    }
  }

  /** Its database is created if it is missing. */
  public Catalog.TableBuilder build(Place place, Schema schema) {
    return place.isHive() ? warehouse().buildLedger(place, schema) : iceberg().build(place, schema);
  }

  /**
   * Has this object alone, and no other reader, {@link #load} a table until it has its first
   * snapshot.
   */
  void conceive(Place place, Transaction creation) {
    unborn.put(place.toString(), UnbornTable.of(creation, () -> iceberg().load(place)));
  }

  void forgetUnborn(Place place) {
    unborn.remove(place.toString());
  }

  /** The Iceberg table at a place, or the ledger of the Hive table there. */
  public Optional<Table> find(Place place) {
    return place.isHive() ? warehouse().findLedger(place) : iceberg().find(place);
  }

  /** The same, or the build that is to replace it. */
  public Optional<Table> findForWriting(Place place) {
    return find(place).map(NextBuild::of);
  }

  /** The table to write to, which may be a {@link NextBuild}. */
  public Table load(Place place) {
    Table own = place.isHive() ? null : unborn.get(place.toString());
    if (own != null && UnbornTable.is(own)) {
      return NextBuild.of(own);
    }
    return NextBuild.of(place.isHive() ? warehouse().loadLedger(place) : iceberg().load(place));
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(hive, iceberg);
  }
}
