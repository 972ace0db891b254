package io.lakehop.stack;

import static io.lakehop.stack.RunningServer.LOG_FILE;
import static java.util.Objects.requireNonNull;

import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * A standalone Flink cluster on free loopback ports: a JobManager and any number of TaskManagers,
 * each in a JVM of its own, from a stock distribution with nothing added to {@code lib}.
 */
public final class FlinkCluster implements AutoCloseable {
  /** The JobManager's id for {@link #pid}. */
  public static final String JOB_MANAGER = "jobmanager";

  private static final String SESSION =
      "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint";
  private static final String APPLICATION =
      "org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint";

  private final Path folder;
  private final Path conf;
  private final FlinkJvm jvm;
  private final RunningServer<?> jobManager;
  private final Map<String, RunningServer<?>> taskManagers = new ConcurrentHashMap<>();

  /**
   * What a cluster is made of.
   *
   * @param slots of each TaskManager
   * @param hadoop the jars that {@code HADOOP_CLASSPATH} would name
   * @param application the arguments of {@code standalone-job.sh}, or none for a session cluster
   * @param options more for {@code config.yaml}
   */
  public record Setup(
      int slots, List<Path> hadoop, List<String> application, Map<String, String> options) {
    public Setup(int slots, List<Path> hadoop, List<String> application) {
      this(slots, hadoop, application, Map.of());
    }

    public static Setup session(int slots) {
      return new Setup(slots, List.of(), List.of());
    }
  }

  private FlinkCluster(Path folder, FlinkJvm jvm, Setup setup) {
    this.folder = folder;
    this.conf = folder.resolve("conf");
    this.jvm = jvm;
    this.jobManager =
        RunningServer.start(
            "The JobManager", folder.resolve(JOB_MANAGER), 2, own -> jobManager(own, setup));
  }

  private RunningServer.Recipe jobManager(Path own, Setup setup) {
    String entryPoint = setup.application().isEmpty() ? SESSION : APPLICATION;
    return (ports, readyFile) -> {
      jvm.configure(conf, ports.get(0), ports.get(1), setup.slots());
      return jvm.jobManager(conf, own.resolve(LOG_FILE), entryPoint).with(setup.application());
    };
  }

  private RunningServer.Recipe taskManager(Path own, String id) {
    return (ports, readyFile) ->
        jvm.taskManager(conf, own.resolve(LOG_FILE)).with("-Dtaskmanager.resource-id=" + id);
  }

  /** Starts the JobManager. The options and all logs are kept in {@code dir}. */
  public static FlinkCluster start(
      Path dir, FlinkRelease release, Setup setup, Consumer<String> progress) {
    try {
      Path home = release.home(progress);
      return new FlinkCluster(
          dir.toAbsolutePath(), new FlinkJvm(home, setup.hadoop(), setup.options()), setup);
    } catch (IOException e) {
      throw LakehopException.setup("Flink can't be installed: " + FileTrees.describe(e), e);
    }
  }

  /** The REST API and the web UI. */
  public URI rest() {
    return URI.create("http://" + Ports.LOOPBACK + ":" + jobManager.ports().get(1));
  }

  /** Whether the JobManager has exited, as an application cluster's does when its job ends. */
  public boolean hasEnded() throws IOException {
    return jobManager.process().awaitExit(Duration.ZERO);
  }

  /** The process id of a TaskManager, or of {@link #JOB_MANAGER}. */
  public long pid(String id) {
    String ownLog = "-Dlog.file=" + server(id).folder().resolve(LOG_FILE);
    return ProcessHandle.current()
        .descendants()
        .filter(process -> process.info().command().orElse("").endsWith("java"))
        .filter(process -> process.info().commandLine().orElse("").contains(ownLog))
        .findFirst()
        .orElseThrow()
        .pid();
  }

  private RunningServer<?> server(String id) {
    return id.equals(JOB_MANAGER)
        ? jobManager
        : requireNonNull(taskManagers.get(id), "There is no TaskManager " + id);
  }

  /** Returns once the TaskManager has joined the cluster, with {@code id} as its resource id. */
  public void startTaskManager(String id) {
    taskManagers.put(
        id,
        RunningServer.start(
            "TaskManager " + id, folder.resolve(id), 0, own -> taskManager(own, id)));
  }

  /** The same as {@code kill -9}. */
  public void killTaskManager(String id) {
    server(id).kill();
    taskManagers.remove(id);
  }

  /** Starts {@code bin/flink} with these arguments, and these variables besides this JVM's. */
  public FlinkClient client(Map<String, String> variables, List<String> arguments)
      throws IOException {
    Path own = Files.createTempDirectory(folder, "client-");
    Command command =
        jvm.client(conf, own.resolve("client.log")).with(arguments).withVariables(variables);
    return new FlinkClient(ChildProcess.start(command, own, own.resolve("output.log")));
  }

  /** Starts {@code bin/sql-client.sh} with these arguments. */
  public FlinkClient sqlClient(String... arguments) throws IOException {
    Path own = Files.createTempDirectory(folder, "client-");
    Command command = jvm.sqlClient(conf, own.resolve("client.log")).with(arguments);
    return new FlinkClient(ChildProcess.start(command, own, own.resolve("output.log")));
  }

  /** Kills every process, since none of them holds anything that a clean stop would save. */
  @Override
  public void close() {
    taskManagers.values().forEach(RunningServer::kill);
    jobManager.kill();
  }
}
