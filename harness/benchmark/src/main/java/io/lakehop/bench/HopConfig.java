package io.lakehop.bench;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.bench.check.Layouts;
import io.lakehop.flink.local.LocalFlink;
import io.lakehop.model.config.ColumnRules;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.HiveConfig;
import io.lakehop.model.config.HiveOptions;
import io.lakehop.model.config.IcebergConfig;
import io.lakehop.model.config.KafkaConfig;
import io.lakehop.model.config.LakeConfig;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.config.PartitionField;
import io.lakehop.model.config.Settings;
import io.lakehop.model.config.StartPoint;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.TableGlob;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.config.UpkeepOptions;
import io.lakehop.model.schema.TableName;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns a config onto the benchmark's tables. Its servers and tuning stay, and its own tables and
 * streams go.
 */
record HopConfig(Scope scope, Config base, @Nullable Integer parallelism) {
  private static final Duration LAG_COMMITS = Duration.ofSeconds(1);

  int flinkParallelism() {
    return requireNonNullElse(parallelism, LocalFlink.parallelism(base));
  }

  Config of(Work work, int round) {
    String pipeline = scope.pipeline(Contender.LAKEHOP, round);
    String table = scope.table(Contender.LAKEHOP, work, round);
    List<StreamConfig> streams =
        switch (work) {
          case HIVE ->
              List.of(
                  stream(
                      table,
                      scope.topic(Contender.LAKEHOP, work, round),
                      new StreamConfig.Format(StreamConfig.Syntax.JSON, ','),
                      Layouts.ORDERS,
                      options(null, Store.HIVE)
                          .withHive(
                              HiveOptions.partitionedBy(
                                  List.of(
                                      new HiveOptions.Level(
                                          "dt", PartitionField.parse("day(created_at)")))))));
          case CLICKS ->
              List.of(
                  stream(
                      table,
                      scope.clicksTopic(),
                      new StreamConfig.Format(StreamConfig.Syntax.TSV, '\t'),
                      Layouts.CLICKS,
                      options(null, Store.ICEBERG)
                          .withPartitionBy(List.of(PartitionField.parse("day(ts)")))));
          default -> List.of();
        };
    boolean captures = work.endsInKafka() || work == Work.LAG;
    // The other options can name the real pipeline's ports, checkpoints and metrics.
    Map<String, String> flink = Map.of("parallelism.default", Integer.toString(flinkParallelism()));
    return new Config(
        streams.isEmpty() ? pipeline : pipeline + "-" + work.key(),
        scope.work().resolve("state").toString(),
        captures,
        captures ? mysql() : null,
        kafka(),
        new Settings(flink),
        work.endsInKafka() ? null : lake(work),
        List.of(new Config.TableRule(orders(), options(table, Store.ICEBERG))),
        streams,
        List.of());
  }

  private TableGlob orders() {
    return new TableGlob(scope.database(), scope.orders().table());
  }

  /**
   * It takes a server id of its own, or MySQL would end the stream of the config's real pipeline.
   */
  private MySqlConfig mysql() {
    MySqlConfig own = base.requireMysql();
    return new MySqlConfig(
        own.host(),
        own.port(),
        own.user(),
        own.password(),
        own.tls(),
        null,
        List.of(orders()),
        List.of(),
        List.of(),
        null,
        requireNonNullElse(parallelism, own.snapshotConnections()),
        own.chunkRows(),
        own.rowsPerSecond(),
        own.autoResyncRows());
  }

  KafkaConfig kafka() {
    KafkaConfig own = base.requireKafka();
    Map<String, String> properties = new HashMap<>(own.properties().reveal());
    // With these, a peer would join or fence the clients of others.
    properties.keySet().removeAll(Set.of("group.id", "group.instance.id", "transactional.id"));
    return new KafkaConfig(
        own.bootstrapServers(),
        new Settings(properties),
        true,
        own.partitions(),
        own.replicationFactor(),
        own.topicProperties());
  }

  /** Hive's partition policies go, since a user's own may tell others of a partition. */
  private LakeConfig lake(Work work) {
    LakeConfig own = base.requireLake();
    HiveConfig hive = work == Work.HIVE ? own.requireHive() : null;
    return new LakeConfig(
        work == Work.LAG ? LAG_COMMITS : own.commitInterval(),
        hive == null ? new IcebergConfig(own.requireIceberg().catalog(), scope.database()) : null,
        hive == null
            ? null
            : new HiveConfig(
                hive.metastore(),
                hive.warehouse(),
                scope.hiveDatabase(),
                hive.commitInterval(),
                hive.keepReplaced(),
                hive.maxUnpartitionedRows(),
                HiveOptions.NONE),
        own.upkeep(),
        own.s3(),
        own.hadoop(),
        own.jars());
  }

  private static TableOptions options(@Nullable String name, Store store) {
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
        UpkeepOptions.NONE);
  }

  private StreamConfig stream(
      String table,
      String topic,
      StreamConfig.Format format,
      List<StreamColumn> columns,
      TableOptions options) {
    return new StreamConfig(
        new TableName(scope.database(), table),
        topic,
        format,
        columns,
        new StartPoint.Earliest(),
        0,
        StreamConfig.OnError.DEAD_LETTER,
        Duration.ofMinutes(1),
        options);
  }
}
