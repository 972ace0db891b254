package io.lakehop.acceptance;

import io.lakehop.model.config.Store;
import io.lakehop.model.process.Quietly;
import io.lakehop.stack.KafkaBroker;
import io.lakehop.stack.Metastore;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * {@link FaultTest}'s own servers, which it may kill, and the pipeline on them. Each server comes
 * back on its old ports.
 */
final class FaultStack implements AutoCloseable {
  static final String NAME = "faults";
  static final Duration TRANSACTION_TIMEOUT = Duration.ofSeconds(5);

  private static final String SETTINGS =
      """
      flink: {restart-strategy.exponential-delay.max-backoff: 2 s}
      tables:
        faults.orders: {hive: {partition-by: {part: "truncate(1000, id)"}}}
        faults.savings: {targets: [iceberg]}
        faults.products: {mode: changelog, targets: [%s]}
      streams:
        faults.numbers: {topic: numbers, format: tsv, columns: {n: bigint}, targets: [%s]}""";

  /** By default, a broker waits about ten seconds for each of these. */
  private static final String BRISK_BROKER =
      """
      log.cleaner.backoff.ms=300
      transaction.abort.timed.out.transaction.cleanup.interval.ms=300
      broker.session.timeout.ms=3000
      """;

  final TcpRelay relay;
  final Mirror mirror;
  final Topic numbers;
  final Store changelogStore;
  final Store streamStore;
  private final Flavor flavor;
  private volatile MySqlServer mysql;
  private KafkaBroker kafka;
  private Metastore metastore;
  private final Metastore readersMetastore;
  private final Database database;

  /**
   * Hop 2 treats a changelog and a stream alike, so each goes to only one target, and the catalog
   * decides which. Table maintenance is set so brisk that snapshots expire, values are erased and
   * orphan files go during the faults.
   */
  FaultStack(Flavor flavor, boolean inHiveCatalog) throws IOException {
    this.changelogStore = inHiveCatalog ? Store.HIVE : Store.ICEBERG;
    this.streamStore = inHiveCatalog ? Store.ICEBERG : Store.HIVE;
    this.flavor = flavor;
    CompletableFuture<KafkaBroker> broker = CompletableFuture.supplyAsync(FaultStack::startKafka);
    this.metastore = startMetastore();
    this.mysql = startMySql();
    this.kafka = broker.join();
    // These two hold only a server's address, which stays the same after a restart.
    this.readersMetastore = metastore;
    this.database = new Database(mysql);
    this.relay = new TcpRelay(URI.create(metastore.uri()).getPort());
    this.mirror =
        new Mirror(NAME, database, NAME, kafka)
            .replace("chunk-rows: 100000", "chunk-rows: 200, rows-per-second: 2000")
            .replace(
                "  topics:",
                "  properties: {transaction.timeout.ms: %d}\n  topics:"
                    .formatted(TRANSACTION_TIMEOUT.toMillis()))
            .replace("  snapshot:", "  exclude: [faults.customers]\n  snapshot:")
            .withHive(metastore)
            .replace(metastore.uri(), relay.uri())
            .inHive("keep-replaced-files: 20s")
            .inLake("upkeep: {keep-history: 20s, keep-snapshots: 10, erase-deleted-within: 80s}")
            .inLake("hadoop: {hive.txn.timeout: 4s, iceberg.hive.lock-heartbeat-interval-ms: 1000}")
            .append(SETTINGS.formatted(changelogStore.key(), streamStore.key()));
    if (inHiveCatalog) {
      mirror.inHiveCatalog(relay.uri(), mirror.folder.resolve("warehouse").toString());
    }
    this.numbers = new Topic(mirror, "numbers").create(1);
  }

  Database mysql() {
    return database;
  }

  private MySqlServer startMySql() {
    return Servers.start(
        flavor,
        NAME + "-mysql",
        "--performance-schema=OFF",
        "--sync-binlog=1",
        "--innodb-flush-log-at-trx-commit=1");
  }

  private static KafkaBroker startKafka() {
    return KafkaBroker.startWith(Servers.folder(NAME + "-kafka"), BRISK_BROKER, List.of());
  }

  private static Metastore startMetastore() {
    return Metastore.start(Servers.folder(NAME + "-metastore"));
  }

  void killMySql() {
    mysql.kill();
  }

  void reviveMySql() {
    mysql = startMySql();
  }

  void killKafka() {
    kafka.kill();
  }

  void reviveKafka() {
    kafka = startKafka();
  }

  void killMetastore() {
    metastore.kill();
  }

  void reviveMetastore() {
    metastore = startMetastore();
  }

  @Override
  public void close() {
    Quietly.close(
        mirror,
        numbers,
        relay,
        () -> Spark.release(readersMetastore),
        mysql::kill,
        kafka::kill,
        metastore::kill);
  }
}
