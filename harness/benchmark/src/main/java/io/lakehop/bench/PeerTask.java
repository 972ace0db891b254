package io.lakehop.bench;

import io.lakehop.bench.check.BenchSchemas;
import io.lakehop.flink.local.LocalFlink;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.config.Settings;
import io.lakehop.model.schema.Mode;
import io.lakehop.mysql.connect.MySqlSession;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Properties;
import java.util.Random;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;

/** A peer's target and settings for one run. Peers of hop 2 read the topics of Flink SQL. */
record PeerTask(
    BenchEnvironment env, SourceData data, Scenario scenario, Contender peer, int round) {
  private static final long FIRST_SERVER_ID = 1_000_000_000;

  /** Creates the peer's target topic or table, and returns the gauge of its progress. */
  RowGauge prepare() {
    if (scenario.endsInKafka()) {
      env.ensureTopic(topic(), Mode.MIRROR);
      return RowGauge.inTopic(env, topic());
    }
    if (scenario == Scenario.HIVE) {
      env.createHiveTable(table());
      return RowGauge.atJobEnd(data.records(scenario));
    }
    if (peer == Contender.ICEBERG_SINK) {
      env.ensureTopic(controlTopic(), Mode.CHANGELOG);
    }
    Schema schema =
        scenario == Scenario.CLICKS
            ? BenchSchemas.schema(BenchSchemas.CLICKS, false)
            : BenchSchemas.schema(BenchSchemas.ORDERS, peer.appliesUpdates());
    PartitionSpec spec =
        scenario == Scenario.CLICKS
            ? PartitionSpec.builderFor(schema).day("ts").build()
            : PartitionSpec.unpartitioned();
    return RowGauge.inTable(env.ensureTable(table(), schema, spec));
  }

  private String table() {
    return env.names.table(peer, scenario, round);
  }

  private String controlTopic() {
    return env.names.pipeline(peer, round) + ".control." + scenario.key();
  }

  private String topic() {
    BenchNames names = env.names;
    String rows = names.topic(Contender.FLINK_SQL, Scenario.SNAPSHOT, round);
    String updates = names.topic(Contender.FLINK_SQL, Scenario.BINLOG, round);
    return switch (scenario) {
      case SEQUENTIAL -> rows;
      case RANDOM -> updates;
      case HIVE -> rows + ";" + updates;
      case CLICKS -> names.clicksTopic();
      case DEBEZIUM -> names.debeziumTopic();
      default -> names.topic(peer, scenario, round);
    };
  }

  Properties settings() {
    Config config = env.configs.of(scenario, round);
    Properties task = new Properties();
    boolean toKafka = scenario.endsInKafka();
    int parallelism =
        toKafka ? config.requireMysql().snapshotConnections() : LocalFlink.parallelism(config);
    task.put("work", scenario.key());
    task.put("name", env.names.pipeline(peer, round) + (toKafka ? "" : "-" + scenario.key()));
    task.put(
        "database", scenario == Scenario.HIVE ? env.names.hiveDatabase() : env.names.database());
    task.put("table", table());
    task.put("topic", topic());
    task.put("control-topic", controlTopic());
    task.put("rows", Integer.toString(env.sizes.rows()));
    task.put("parallelism", Integer.toString(parallelism));
    putAll(task, "kafka.", config.requireKafka().properties());
    task.put("kafka.bootstrap.servers", config.requireKafka().bootstrapServers());
    if (toKafka) {
      addMySql(task, config.requireMysql());
    } else if (scenario == Scenario.HIVE) {
      task.put("metastore", env.hive().metastore().address());
    } else {
      putAll(task, "catalog.", config.requireLake().requireIceberg().catalog());
    }
    return task;
  }

  private static void putAll(Properties task, String prefix, Settings settings) {
    settings.reveal().forEach((key, value) -> task.put(prefix + key, value));
  }

  private void addMySql(Properties task, MySqlConfig mysql) {
    MySqlSession session = env.mysql().orElseThrow();
    long offset =
        session
            .query(
                "SELECT TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', @@global.time_zone))")
            .get(0)
            .number(0);
    task.put("mysql.host", mysql.host());
    task.put("mysql.port", Integer.toString(mysql.port()));
    task.put("mysql.user", mysql.user());
    task.put("mysql.password", mysql.password().reveal());
    task.put("mysql.mariadb", Boolean.toString(session.isMariaDb()));
    task.put("mysql.zone", ZoneId.ofOffset("UTC", ZoneOffset.ofTotalSeconds((int) offset)).getId());
    task.put("server-id", Long.toString(FIRST_SERVER_ID + new Random().nextLong(FIRST_SERVER_ID)));
    if (scenario == Scenario.BINLOG) {
      task.put("binlog.file", data.beforeUpdates().file());
      task.put("binlog.offset", Long.toString(data.beforeUpdates().offset()));
    }
  }
}
