package io.lakehop.bench;

import io.lakehop.bench.check.Layouts;
import io.lakehop.flink.local.LocalFlink;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.schema.Mode;
import io.lakehop.mysql.connect.MySqlSession;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.function.LongSupplier;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;

/**
 * What a peer is to do in one run. In the lake, every peer reads the topics that Flink SQL wrote.
 */
record PeerTask(BenchEnvironment ground, Data data, Work work, Contender peer, int round) {
  private static final long FIRST_SERVER_ID = 1_000_000_000;

  /** Makes its topic or table, and gives the gauge of that. */
  LongSupplier prepare() {
    if (work.endsInKafka()) {
      ground.ensureTopic(topic(), Mode.MIRROR);
      return Gauges.inTopic(ground, topic());
    }
    if (work == Work.HIVE) {
      ground.createHiveTable(table());
      return () -> 0;
    }
    if (peer == Contender.ICEBERG_SINK) {
      ground.ensureTopic(controlTopic(), Mode.CHANGELOG);
    }
    Schema schema =
        work == Work.CLICKS
            ? Layouts.schema(Layouts.CLICKS, false)
            : Layouts.schema(Layouts.ORDERS, peer.appliesUpdates());
    return Gauges.inTable(
        ground.ensureTable(
            table(),
            schema,
            work == Work.CLICKS
                ? PartitionSpec.builderFor(schema).day("ts").build()
                : PartitionSpec.unpartitioned()));
  }

  private String table() {
    return ground.scope.table(peer, work, round);
  }

  private String controlTopic() {
    return ground.scope.pipeline(peer, round) + ".control." + work.key();
  }

  private String topic() {
    Scope scope = ground.scope;
    String rows = scope.topic(Contender.FLINK_SQL, Work.SNAPSHOT, round);
    String updates = scope.topic(Contender.FLINK_SQL, Work.BINLOG, round);
    return switch (work) {
      case SEQUENTIAL -> rows;
      case RANDOM -> updates;
      case HIVE -> rows + ";" + updates;
      case CLICKS -> scope.clicksTopic();
      default -> scope.topic(peer, work, round);
    };
  }

  Properties settings(Sizes sizes) {
    Config config = ground.configs.of(work, round);
    Properties task = new Properties();
    task.putAll(
        Map.of(
            "work",
            work.key(),
            "name",
            ground.scope.pipeline(peer, round) + (work.endsInKafka() ? "" : "-" + work.key()),
            "database",
            work == Work.HIVE ? ground.scope.hiveDatabase() : ground.scope.database(),
            "table",
            table(),
            "topic",
            topic(),
            "control-topic",
            controlTopic(),
            "rows",
            Integer.toString(sizes.rows()),
            "parallelism",
            Integer.toString(
                work.endsInKafka()
                    ? config.requireMysql().snapshotConnections()
                    : LocalFlink.parallelism(config))));
    config
        .requireKafka()
        .properties()
        .reveal()
        .forEach((key, value) -> task.put("kafka." + key, value));
    task.put("kafka.bootstrap.servers", config.requireKafka().bootstrapServers());
    if (work.endsInKafka()) {
      addMySql(task, config.requireMysql());
    } else if (work == Work.HIVE) {
      task.put("metastore", HiveWarehouse.of(ground.hive()).metastore().address());
    } else {
      config
          .requireLake()
          .requireIceberg()
          .catalog()
          .reveal()
          .forEach((key, value) -> task.put("catalog." + key, value));
    }
    return task;
  }

  private void addMySql(Properties task, MySqlConfig mysql) {
    MySqlSession session = ground.mysql().orElseThrow();
    long offset =
        session
            .query(
                "SELECT TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', @@global.time_zone))")
            .get(0)
            .number(0);
    task.putAll(
        Map.of(
            "mysql.host",
            mysql.host(),
            "mysql.port",
            Integer.toString(mysql.port()),
            "mysql.user",
            mysql.user(),
            "mysql.password",
            mysql.password().reveal(),
            "mysql.mariadb",
            Boolean.toString(session.isMariaDb()),
            "mysql.zone",
            ZoneId.ofOffset("UTC", ZoneOffset.ofTotalSeconds((int) offset)).getId(),
            "server-id",
            Long.toString(FIRST_SERVER_ID + new Random().nextLong(FIRST_SERVER_ID))));
    if (work == Work.BINLOG) {
      task.put("binlog.file", data.beforeUpdates().file());
      task.put("binlog.offset", Long.toString(data.beforeUpdates().offset()));
    }
  }
}
