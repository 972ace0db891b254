package io.lakehop.stack;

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
  /** What {@link #pid} knows the JobManager by. */
  public static final String JOB_MANAGER = "jobmanager";

  private static final String SESSION =
      "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint";
  private static final String APPLICATION =
      "org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint";

  private final Path folder;
  private final FlinkJvm jvm;
  private final RunningServer<JobManager> jobManager;
  private final Map<String, RunningServer<TaskManager>> taskManagers = new ConcurrentHashMap<>();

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
    this.jvm = jvm;
    this.jobManager =
        RunningServer.start(
            "The JobManager",
            folder.resolve(JOB_MANAGER),
            own -> new JobManager(jvm, conf(folder), setup));
  }

  /** Starts the JobManager. The options and all logs are kept in {@code dir}. */
  public static FlinkCluster start(Path dir, Setup setup, Consumer<String> progress) {
    try {
      Path home = CondaForge.of(Machine.current(), progress).flink();
      return new FlinkCluster(
          dir.toAbsolutePath(), new FlinkJvm(home, setup.hadoop(), setup.options()), setup);
    } catch (IOException e) {
      throw LakehopException.setup("Flink can't be installed: " + FileTrees.describe(e), e);
    }
  }

  private static Path conf(Path folder) {
    return folder.resolve("conf");
  }

  /** The REST API and the web UI. */
  public URI rest() {
    return URI.create("http://" + Ports.LOOPBACK + ":" + jobManager.ports().get(1));
  }

  /** An application cluster ends with its job. */
  public boolean hasEnded() throws IOException {
    return jobManager.process().awaitExit(Duration.ZERO);
  }

  /** The process id of a TaskManager, or of {@link #JOB_MANAGER}. */
  public long pid(String id) {
    String ownLog = "-Dlog.file=" + logBeside(server(id).folder().resolve("ready"));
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

  /** Returns once it has joined the cluster, where {@code id} is its resource id. */
  public void startTaskManager(String id) {
    taskManagers.put(
        id,
        RunningServer.start(
            "TaskManager " + id,
            folder.resolve(id),
            own -> new TaskManager(jvm, conf(folder), id)));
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
        jvm.client(conf(folder), own.resolve("client.log"))
            .with(arguments)
            .withVariables(variables);
    return new FlinkClient(ChildProcess.start(command, own, own.resolve("output.log")));
  }

  /** Kills every process, since none of them holds anything that a clean stop would save. */
  @Override
  public void close() {
    taskManagers.values().forEach(RunningServer::kill);
    jobManager.kill();
  }

  private static Path logBeside(Path readyFile) {
    return readyFile.resolveSibling("server.log");
  }

  private record JobManager(FlinkJvm jvm, Path conf, Setup setup) implements RunningServer.Recipe {
    @Override
    public int portCount() {
      return 2;
    }

    @Override
    public Command command(List<Integer> ports, Path readyFile) throws IOException {
      jvm.configure(conf, ports.get(0), ports.get(1), setup.slots());
      return jvm.jobManager(
              conf, logBeside(readyFile), setup.application().isEmpty() ? SESSION : APPLICATION)
          .with(setup.application());
    }
  }

  private record TaskManager(FlinkJvm jvm, Path conf, String id) implements RunningServer.Recipe {
    @Override
    public int portCount() {
      return 0;
    }

    @Override
    public Command command(List<Integer> ports, Path readyFile) throws IOException {
      return jvm.taskManager(conf, logBeside(readyFile)).with("-Dtaskmanager.resource-id=" + id);
    }
  }
}
