package io.lakehop.peer.connect;

import io.lakehop.peer.Task;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ExecutionException;

/** Runs Iceberg's append-only Connect sink. A second run resumes at its group's offsets. */
public final class IcebergSink {
  private IcebergSink() {}

  public static void main(String[] arguments)
      throws IOException, ExecutionException, InterruptedException {
    Task task = new Task();
    Map<String, String> connector = task.catalog("iceberg.catalog.");
    connector.putAll(task.kafka("iceberg.kafka.", Map.of()));
    connector.put("connector.class", "org.apache.iceberg.connect.IcebergSinkConnector");
    connector.put("tasks.max", task.get("parallelism"));
    connector.put("topics", task.get("topic"));
    connector.put("iceberg.tables", task.get("database") + "." + task.get("table"));
    connector.put("iceberg.control.topic", task.get("control-topic"));
    // The sink commits only on a timer, so its time includes the wait for the next commit.
    connector.put("iceberg.control.commit.interval-ms", "2000");
    connector.put("iceberg.control.commit.timeout-ms", "4000");
    Worker.run(task, connector);
  }
}
