package io.lakehop.peer.connect;

import io.lakehop.peer.Task;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;

/** Runs Debezium from MySQL to Kafka. The binlog run resumes at the snapshot run's offset. */
public final class Debezium {
  private Debezium() {}

  public static void main(String[] arguments)
      throws IOException, ExecutionException, InterruptedException {
    Task task = new Task();
    Map<String, String> connector = new HashMap<>();
    connector.put(
        "connector.class",
        Boolean.parseBoolean(task.get("mysql.mariadb"))
            ? "io.debezium.connector.mariadb.MariaDbConnector"
            : "io.debezium.connector.mysql.MySqlConnector");
    for (String key : List.of("port", "user", "password")) {
      connector.put("database." + key, task.get("mysql." + key));
    }
    connector.put("database.hostname", task.get("mysql.host"));
    connector.put("database.server.id", task.get("server-id"));
    connector.put("database.include.list", task.get("database"));
    connector.put("table.include.list", task.get("database") + ".orders");
    connector.put("topic.prefix", task.get("name"));
    connector.put("include.schema.changes", "false");
    connector.put("schema.history.internal", "io.debezium.storage.file.history.FileSchemaHistory");
    connector.put(
        "schema.history.internal.file.filename", Path.of("history").toAbsolutePath().toString());
    connector.put("schema.history.internal.store.only.captured.tables.ddl", "true");
    connector.put("decimal.handling.mode", "string");
    connector.put("snapshot.locking.mode", "none");
    connector.put("snapshot.max.threads", task.get("parallelism"));
    connector.put("max.batch.size", "8192");
    connector.put("max.queue.size", "32768");
    connector.put("poll.interval.ms", "10");
    Worker.run(task, connector);
  }
}
