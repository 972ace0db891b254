package io.lakehop.peer.connect;

import io.lakehop.peer.Task;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.connect.cli.ConnectStandalone;
import org.apache.kafka.connect.runtime.Connect;
import org.apache.kafka.connect.runtime.Herder;
import org.apache.kafka.connect.runtime.rest.entities.ConnectorInfo;
import org.apache.kafka.connect.runtime.standalone.StandaloneHerder;
import org.apache.kafka.connect.util.FutureCallback;

/** Runs one connector in a standalone worker, until it is stopped or a task fails. */
final class Worker {
  private Worker() {}

  static void run(Task task, Map<String, String> connector)
      throws ExecutionException, InterruptedException {
    Map<String, String> worker = task.kafka("", Map.of());
    worker.putAll(task.kafka("producer.", Task.PRODUCER));
    worker.putAll(task.kafka("consumer.", Task.CONSUMER));
    for (String converter : List.of("key.converter", "value.converter")) {
      worker.put(converter, "org.apache.kafka.connect.json.JsonConverter");
      worker.put(converter + ".schemas.enable", "false");
    }
    worker.put("offset.storage.file.filename", "offsets");
    // An idle sink task notices a commit request only at this interval.
    worker.put("offset.flush.interval.ms", connector.containsKey("topics") ? "200" : "10000");
    worker.put("listeners", "http://127.0.0.1:0");
    worker.put("plugin.discovery", "service_load");
    worker.putAll(task.overrides("worker"));
    Connect<StandaloneHerder> connect = new ConnectStandalone().startConnect(worker);
    String name = task.get("name");
    Map<String, String> named = new HashMap<>(connector);
    named.putAll(task.overrides("connector"));
    named.put("name", name);
    FutureCallback<Herder.Created<ConnectorInfo>> created = new FutureCallback<>();
    connect.herder().putConnectorConfig(name, named, false, created);
    created.get();
    task.started();
    while (true) {
      Thread.sleep(1000);
      if (connect.herder().connectorStatus(name).tasks().stream()
          .anyMatch(state -> state.state().equals("FAILED"))) {
        System.exit(1);
      }
    }
  }
}
