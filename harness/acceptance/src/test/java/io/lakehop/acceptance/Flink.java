package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.stack.FlinkClient;
import io.lakehop.stack.FlinkCluster;
import io.lakehop.stack.FlinkRelease;
import io.lakehop.stack.Processes;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.flink.util.ChildFirstClassLoader;
import org.netbeans.lib.profiler.heap.Heap;
import org.netbeans.lib.profiler.heap.HeapFactory;
import org.netbeans.lib.profiler.heap.Instance;
import org.netbeans.lib.profiler.heap.JavaClass;

/** A real Flink cluster, as its users see it: through {@code bin/flink}, REST and the logs. */
final class Flink implements AutoCloseable {
  static final Path HOP_1 = Servers.HOME.resolve("cdc-to-kafka/target/cdc-to-kafka.jar");
  static final Path HOP_2 = Servers.HOME.resolve("kafka-to-lake/target/kafka-to-lake.jar");

  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final Pattern SUBMITTED = Pattern.compile("submitted with JobID (\\w{32})");
  private static final List<String> PAGES_OF_A_JOB =
      List.of(
          "",
          "/accumulators",
          "/checkpoints/config",
          "/config",
          "/exceptions",
          "/execution-result",
          "/jobmanager/config",
          "/jobmanager/environment",
          "/plan");

  final FlinkCluster cluster;
  final Path folder;

  private final List<FlinkClient> clients = new ArrayList<>();

  Flink(String name, FlinkCluster.Setup setup) {
    this(name, FlinkRelease.FLINK_1, setup);
  }

  Flink(String name, FlinkRelease release, FlinkCluster.Setup setup) {
    this.folder = Servers.folder(name);
    this.cluster = FlinkCluster.start(folder, release, setup, System.err::println);
  }

  FlinkClient start(Map<String, String> variables, List<String> arguments) throws IOException {
    FlinkClient client = cluster.client(variables, arguments);
    clients.add(client);
    return client;
  }

  /** Runs a script in Flink's SQL client, with a jar added to it. */
  FlinkClient sql(Path jar, String script) throws IOException {
    Path file = Files.writeString(Files.createTempFile(folder, "script", ".sql"), script);
    FlinkClient client = cluster.sqlClient("-j", jar.toString(), "-f", file.toString());
    clients.add(client);
    return client;
  }

  FlinkClient start(Object... arguments) throws IOException {
    return start(Map.of(), Stream.of(arguments).map(Object::toString).toList());
  }

  /**
   * Waits for a client to end with this exit code and no stack trace, and returns what it printed.
   */
  static String exits(FlinkClient client, int code) throws IOException {
    until(() -> client.exitCode().isPresent());
    assertThat(client.exitCode()).as("exit code, after:%n%s", client.output()).hasValue(code);
    assertThat(client.output()).doesNotContain("\tat ");
    return client.output();
  }

  /** The arguments of {@code standalone-job.sh} for a hop that ends once it has caught up. */
  static List<String> application(Path jar, String mainClass, Path config) {
    return List.of(
        "--job-classname",
        mainClass,
        "--jars",
        "local://" + jar,
        "--",
        "-c",
        config.toString(),
        "--until-caught-up");
  }

  /** The id of a client's job, once that is submitted. */
  static String jobOf(FlinkClient client) {
    until(() -> client.exitCode().isPresent() || SUBMITTED.matcher(client.output()).find());
    Matcher submitted = SUBMITTED.matcher(client.output());
    assertThat(submitted.find()).as("submitted, after:%n%s", client.output()).isTrue();
    return submitted.group(1);
  }

  static void until(Callable<Boolean> condition) {
    await()
        .atMost(Run.PATIENCE)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(200))
        .until(condition);
  }

  /** Waits for a condition, and fails if one of the jobs fails for good first. */
  void until(List<String> jobs, Callable<Boolean> condition) {
    until(
        () -> {
          for (String job : jobs) {
            if (state(job).equals("FAILED")) {
              throw new AssertionError(get("/jobs/" + job + "/exceptions").get("exceptionHistory"));
            }
          }
          return condition.call();
        });
  }

  String state(String job) throws IOException, InterruptedException {
    return get("/jobs/" + job + "/status").path("status").asText();
  }

  /** The TaskManagers that a job runs on; none until every task runs. */
  Set<String> hosts(String job) throws IOException, InterruptedException {
    Set<String> hosts = new TreeSet<>();
    for (JsonNode vertex : get("/jobs/" + job).path("vertices")) {
      String page = "/jobs/" + job + "/vertices/" + vertex.get("id").asText();
      for (JsonNode task : get(page).path("subtasks")) {
        if (!task.get("status").asText().equals("RUNNING")) {
          return Set.of();
        }
        hosts.add(task.get("taskmanager-id").asText());
      }
    }
    return hosts;
  }

  boolean isRunningWithout(String job, String taskManager)
      throws IOException, InterruptedException {
    Set<String> hosts = hosts(job);
    return !hosts.isEmpty() && !hosts.contains(taskManager);
  }

  /** Stops a job with {@code flink stop}, and returns its savepoint. */
  String stop(String job, Path savepoints) throws IOException, InterruptedException {
    String output = exits(start("stop", "--savepointPath", savepoints, job), 0);
    assertThat(state(job)).isEqualTo("FINISHED");
    return output.replaceAll("(?s).*Path: (\\S+).*", "$1");
  }

  String restoredFrom(String job) throws IOException, InterruptedException {
    return get("/jobs/" + job + "/checkpoints").at("/latest/restored/external_path").asText();
  }

  List<String> parallelisms(String job) throws IOException, InterruptedException {
    return get("/jobs/" + job).get("vertices").findValuesAsText("parallelism");
  }

  void cancel(String job) throws IOException, InterruptedException {
    send("PATCH", "/jobs/" + job);
    until(() -> state(job).equals("CANCELED"));
  }

  JsonNode get(String page) throws IOException, InterruptedException {
    return new ObjectMapper().readTree(send("GET", page));
  }

  private String send(String method, String page) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(cluster.rest().resolve(page))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build();
    return HTTP.send(request, HttpResponse.BodyHandlers.ofString()).body();
  }

  /** Every log, all that the clients printed, and the pages that the web UI is made from. */
  Map<String, String> allThatIsShown() throws IOException, InterruptedException {
    Map<String, String> shown = logs();
    List<String> pages =
        new ArrayList<>(List.of("/jobmanager/config", "/jobmanager/environment", "/taskmanagers"));
    for (String job : get("/jobs").findValuesAsText("id")) {
      PAGES_OF_A_JOB.forEach(page -> pages.add("/jobs/" + job + page));
    }
    // Only Flink 2 has applications.
    for (JsonNode application : get("/applications/overview").path("applications")) {
      String page = "/applications/" + application.get("id").asText();
      pages.addAll(List.of(page, page + "/exceptions", page + "/jobmanager/config"));
    }
    for (String page : pages) {
      shown.put(page, send("GET", page));
    }
    return shown;
  }

  /** Every log, and all that the clients printed. */
  Map<String, String> logs() throws IOException {
    Map<String, String> shown = new TreeMap<>();
    try (Stream<Path> logs = Files.find(folder, 2, (file, any) -> isLog(file))) {
      for (Path log : logs.toList()) {
        shown.put(log.toString(), new String(Files.readAllBytes(log), UTF_8));
      }
    }
    return shown;
  }

  private static boolean isLog(Path file) {
    return file.toString().endsWith(".log");
  }

  /**
   * For each job whose classes an object in the process keeps loaded, the chain of references to
   * them. Counting the loaded jobs would not do, since compiled code on a thread's stack can keep a
   * job loaded.
   */
  List<String> holdersOfJobsIn(String process) throws IOException {
    Path dump = Files.createTempDirectory(folder, "heap").resolve("heap.hprof");
    jcmd(cluster.pid(process), "GC.heap_dump", dump.toString());
    Heap heap = HeapFactory.createHeap(dump.toFile());
    List<?> loaders = heap.getJavaClassByName(ChildFirstClassLoader.class.getName()).getInstances();
    List<String> holders =
        loaders.stream()
            .map(Instance.class::cast)
            .filter(loader -> loader.getNearestGCRootPointer() != null)
            .map(loader -> chainTo(heap, loader))
            .toList();
    PathUtils.deleteDirectory(dump.getParent());
    return holders;
  }

  private static String chainTo(Heap heap, Instance held) {
    JavaClass itself = heap.getJavaClassByID(held.getInstanceId());
    String name = (itself == null ? held.getJavaClass() : itself).getName();
    return held.isGCRoot() ? name : chainTo(heap, held.getNearestGCRootPointer()) + " > " + name;
  }

  /** Asserts that no thread or class of an ended job stays in these processes. */
  void assertEndedJobsAreGoneFrom(List<String> processes) throws IOException, InterruptedException {
    for (String process : processes) {
      until(() -> !threadsIn(process).contains("lakehop"));
      // A cache can keep the last job that used it. A leak keeps each of a hop's jobs.
      await()
          .atMost(Run.PATIENCE)
          .pollInSameThread()
          .untilAsserted(
              () ->
                  assertThat(holdersOfJobsIn(process))
                      .as(process)
                      .hasSizeLessThan(2)
                      .noneMatch(chain -> chain.contains("ObjectMethods")));
      assertThat(threadsIn(process))
          .doesNotContain("iceberg", "kafka", "mysql", "hadoop", "amazon");
    }
    allThatIsShown()
        .forEach(
            (place, text) ->
                assertThat(List.of("java.lang.NoClassDefFoundError", "closed classloader"))
                    .as(place)
                    .noneMatch(text::contains));
  }

  String threadsIn(String process) throws IOException {
    return jcmd(cluster.pid(process), "Thread.print");
  }

  private static String jcmd(long pid, String... command) throws IOException {
    Path program = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    List<String> words = new ArrayList<>(List.of(program.toString(), Long.toString(pid)));
    words.addAll(List.of(command));
    Process jcmd = new ProcessBuilder(words).redirectErrorStream(true).start();
    String answer = new String(jcmd.getInputStream().readAllBytes(), UTF_8);
    assertThat(Processes.awaitExit(jcmd)).as(answer).isZero();
    return answer;
  }

  @Override
  public void close() {
    clients.forEach(FlinkClient::close);
    cluster.close();
  }
}
