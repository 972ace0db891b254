package io.lakehop.acceptance;

import io.lakehop.stack.FlinkCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Both hops as jobs of a Flink cluster that has one TaskManager. */
final class ClusterHops implements Hops {
  private final Flink flink = new Flink(FaultStack.NAME + "-flink", FlinkCluster.Setup.session(3));
  private final Path config;
  private final Map<Path, String> jobs = new HashMap<>();
  private final Map<Path, String> savepoints = new HashMap<>();
  private int taskManagers;

  ClusterHops(FaultStack stack) throws Exception {
    Path folder = stack.mirror.folder;
    this.config = folder.resolve("lakehop.yaml");
    stack.mirror.replace(
        "flink: {",
        "flink: {execution.checkpointing.dir: '%s', "
            .formatted(folder.resolve("checkpoints").toUri()));
    flink.cluster.startTaskManager(taskManager());
    for (Path jar : List.of(Flink.HOP_1, Flink.HOP_2)) {
      submit(jar);
      Flink.until(() -> !flink.hosts(jobs.get(jar)).isEmpty());
      String output =
          Flink.exits(flink.start("savepoint", jobs.get(jar), folder.resolve("savepoints")), 0);
      savepoints.put(jar, output.replaceAll("(?s).*Path: (\\S+).*", "$1"));
    }
  }

  private String taskManager() {
    return "worker" + taskManagers;
  }

  private void submit(Path jar, String... options) throws IOException {
    List<Object> arguments = new ArrayList<>(List.of("run", "-d", "-p", 2));
    arguments.addAll(List.of(options));
    arguments.addAll(List.of(jar, "-c", config));
    jobs.put(jar, Flink.jobOf(flink.start(arguments.toArray())));
  }

  @Override
  public List<Fault> faults() {
    List<Fault> faults =
        new ArrayList<>(List.of(new Fault("kill TaskManager", this::killTaskManager)));
    for (Path jar : List.of(Flink.HOP_1, Flink.HOP_2)) {
      String hop = jar.getFileName().toString().replace(".jar", "");
      faults.add(
          new Fault("old savepoint of " + hop, () -> resubmit(jar, "-s", savepoints.get(jar))));
      faults.add(new Fault("no checkpoint of " + hop, () -> resubmit(jar)));
    }
    return faults;
  }

  private void killTaskManager() {
    flink.cluster.killTaskManager(taskManager());
    taskManagers++;
    flink.cluster.startTaskManager(taskManager());
  }

  private void resubmit(Path jar, String... options) throws Exception {
    flink.cancel(jobs.get(jar));
    submit(jar, options);
  }

  @Override
  public void until(Callable<Boolean> condition) {
    flink.until(List.copyOf(jobs.values()), condition);
  }

  @Override
  public Path log() {
    return flink.folder.resolve(taskManager()).resolve("server.log");
  }

  @Override
  public void close() {
    flink.close();
  }
}
