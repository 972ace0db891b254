package io.lakehop.bench;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.bench.check.BenchSchemas;
import io.lakehop.flink.local.LocalFlink;
import io.lakehop.model.config.ChangeTracking;
import io.lakehop.model.config.ColumnRules;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.HiveConfig;
import io.lakehop.model.config.HiveOptions;
import io.lakehop.model.config.IcebergConfig;
import io.lakehop.model.config.KafkaConfig;
import io.lakehop.model.config.LakeConfig;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.config.PartitionField;
import io.lakehop.model.config.RowRules;
import io.lakehop.model.config.Settings;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamFormat;
import io.lakehop.model.config.TableGlob;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.config.UpkeepOptions;
import io.lakehop.model.schema.TableName;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Derives a run's config from a base config: the same servers and tuning, but other tables. */
public record HopConfig(BenchNames names, Config base, @Nullable Integer parallelism) {
  /** The shards lie on so many of the servers, if there are as many. All else uses the first. */
  static final int MOST_SERVERS = 2;

  /** The arguments from which a hop's JVM rebuilds a run's config, so that no secret is passed. */
  List<String> arguments(Path file, Scenario scenario, int round) {
    return List.of(
        file.toString(),
        names.id(),
        names.folder().toString(),
        scenario.name(),
        Integer.toString(round),
        Objects.toString(parallelism, ""));
  }

  /** The inverse of {@link #arguments}. */
  public static Config fromArguments(List<String> arguments) {
    return new HopConfig(
            new BenchNames(arguments.get(1), Path.of(arguments.get(2))),
            BenchServers.read(Path.of(arguments.get(0))),
            arguments.get(5).isEmpty() ? null : Integer.valueOf(arguments.get(5)))
        .of(Scenario.valueOf(arguments.get(3)), Integer.parseInt(arguments.get(4)));
  }

  int flinkParallelism() {
    return requireNonNullElse(parallelism, LocalFlink.parallelism(base));
  }

  Config of(Scenario scenario, int round) {
    String pipeline = names.pipeline(Contender.LAKEHOP, round);
    String table = names.table(Contender.LAKEHOP, scenario, round);
    List<StreamConfig> streams =
        switch (scenario) {
          case HIVE ->
              List.of(ordersToHive(table, names.topic(Contender.LAKEHOP, scenario, round)));
          case CLICKS -> List.of(clicksToIceberg(table));
          case DEBEZIUM ->
              List.of(
                  stream(
                      table,
                      names.debeziumTopic(),
                      StreamFormat.DEBEZIUM_JSON,
                      BenchSchemas.ORDERS,
                      options(null, Store.ICEBERG)));
          default -> List.of();
        };
    boolean captures = scenario.endsInKafka() || scenario.measuresLag();
    // Other Flink options are dropped, since they can name the real pipeline's ports, checkpoints
    // and metrics.
    Map<String, String> flink = Map.of("parallelism.default", Integer.toString(flinkParallelism()));
    return new Config(
        streams.isEmpty() ? pipeline : pipeline + "-" + scenario.key(),
        names.work().resolve("state").toString(),
        captures,
        captures ? mysql(scenario) : List.of(),
        kafka(),
        new Settings(flink),
        scenario.endsInKafka() ? null : lake(scenario),
        List.of(
            new Config.TableRule(
                orders(scenario),
                scenario.hasShards()
                    ? options(null, Store.ICEBERG, new RowRules(merged(round), null))
                    : options(table, Store.ICEBERG))),
        streams,
        List.of());
  }

  TableName merged(int round) {
    return new TableName(names.database(), names.table(Contender.LAKEHOP, Scenario.MERGE, round))
        .asMerged();
  }

  private TableGlob orders(Scenario scenario) {
    return scenario.hasShards()
        ? new TableGlob(names.shardDatabase(), "orders_*")
        : new TableGlob(names.database(), names.orders().table());
  }

  private List<MySqlConfig> mysql(Scenario scenario) {
    return base.servers().stream()
        .limit(scenario.hasShards() ? MOST_SERVERS : 1)
        .map(own -> mysql(own, scenario))
        .toList();
  }

  /** Drops the server id, since MySQL would disconnect the real pipeline that has the same one. */
  private MySqlConfig mysql(MySqlConfig own, Scenario scenario) {
    return new MySqlConfig(
        own.host(),
        own.port(),
        own.user(),
        own.password(),
        own.tls(),
        null,
        List.of(orders(scenario)),
        List.of(),
        List.of(),
        null,
        requireNonNullElse(parallelism, own.snapshotConnections()),
        own.chunkRows(),
        own.rowsPerSecond(),
        own.autoResyncRows(),
        scenario.hasShards() ? own.name() : null,
        null);
  }

  KafkaConfig kafka() {
    KafkaConfig own = base.requireKafka();
    Map<String, String> properties = new HashMap<>(own.properties().reveal());
    // With these properties, a peer would join or fence other applications' clients.
    properties.keySet().removeAll(Set.of("group.id", "group.instance.id", "transactional.id"));
    return new KafkaConfig(
        own.bootstrapServers(),
        new Settings(properties),
        true,
        own.partitions(),
        own.replicationFactor(),
        own.topicProperties(),
        null);
  }

  /** Drops Hive's partition policies, since a user's policy may notify downstream systems. */
  private LakeConfig lake(Scenario scenario) {
    LakeConfig own = base.requireLake();
    HiveConfig hive = scenario == Scenario.HIVE ? own.requireHive() : null;
    return new LakeConfig(
        scenario.measuresLag() ? scenario.commitInterval() : own.commitInterval(),
        hive == null ? new IcebergConfig(own.requireIceberg().catalog(), names.database()) : null,
        hive == null
            ? null
            : new HiveConfig(
                hive.metastore(),
                hive.warehouse(),
                names.hiveDatabase(),
                hive.commitInterval(),
                hive.keepReplaced(),
                hive.maxUnpartitionedRows(),
                HiveOptions.NONE),
        own.upkeep(),
        null,
        own.s3(),
        own.hadoop(),
        own.jars());
  }

  private static TableOptions options(@Nullable String name, Store store) {
    return options(name, store, RowRules.NONE);
  }

  private static TableOptions options(@Nullable String name, Store store, RowRules rows) {
    return new TableOptions(
        name,
        null,
        List.of(store),
        null,
        ColumnRules.NONE,
        null,
        null,
        Map.of(),
        HiveOptions.NONE,
        UpkeepOptions.NONE,
        ChangeTracking.NONE,
        rows);
  }

  private StreamConfig ordersToHive(String table, String topic) {
    var byDay = new HiveOptions.Level("dt", PartitionField.parse("day(created_at)"));
    var options = options(null, Store.HIVE).withHive(HiveOptions.partitionedBy(List.of(byDay)));

    return stream(table, topic, StreamFormat.JSON, BenchSchemas.ORDERS, options);
  }

  private StreamConfig clicksToIceberg(String table) {
    var byDay = PartitionField.parse("day(ts)");
    var options = options(null, Store.ICEBERG).withPartitionBy(List.of(byDay));

    return stream(table, names.clicksTopic(), StreamFormat.TSV, BenchSchemas.CLICKS, options);
  }

  private StreamConfig stream(
      String table,
      String topic,
      StreamFormat format,
      List<StreamColumn> columns,
      TableOptions options) {
    return StreamConfig.of(
        new TableName(names.database(), table),
        topic,
        format,
        format.isCdc() ? StreamConfig.Landing.MIRROR : StreamConfig.Landing.APPEND,
        columns,
        options);
  }
}
