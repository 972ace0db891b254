package io.lakehop.bench;

import com.google.common.collect.Lists;
import io.lakehop.bench.check.RunFailure;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Settings;
import io.lakehop.stack.JavaProgram;
import io.lakehop.stack.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;

/**
 * A pipeline on the benchmark's local servers, which is run by the real command, from a config
 * file.
 */
final class TrialPipeline {
  private static final Duration POLL = Duration.ofMillis(10);
  private static final Duration PATIENCE = Duration.ofHours(1);
  private static final String CONFIG =
      """
      name: %1$s
      state-dir: ./%1$s-state
      mysql: {host: 127.0.0.1, port: %2$d, user: root, password: "${file:mysql/root-password}", tables: ["%3$s.orders*"]}
      kafka: {bootstrap-servers: "%4$s"}
      lake:
        iceberg: {catalog: {%5$s, warehouse: ./%1$s}}
      """;

  private final BenchEnvironment env;
  private final String name;
  private final String database;
  private final Path file;

  /** What a command took from its launch to its end, in seconds. */
  record Cost(double wall, double cpu, OptionalLong peakBytes) {}

  /** Mirrors the orders of a database. {@code more} is added to the config. */
  TrialPipeline(BenchEnvironment env, String name, String database, String more)
      throws IOException {
    this(env, name, database, "type: hadoop", more);
  }

  TrialPipeline(BenchEnvironment env, String name, String database, String catalog, String more)
      throws IOException {
    this.env = env;
    this.name = name;
    this.database = database;
    this.file = env.servers.file().resolveSibling(name + ".yaml");
    Files.writeString(
        file,
        CONFIG.formatted(
                name,
                env.servers.requireWriter().port(),
                database,
                env.servers.config().requireKafka().bootstrapServers(),
                catalog)
            + more);
  }

  void append(String yaml) throws IOException {
    Files.writeString(file, yaml, StandardOpenOption.APPEND);
  }

  /**
   * The files of its lake tables. Some may come and go meanwhile, which this walk does not mind.
   */
  long files() {
    return count(file.resolveSibling(name).toFile());
  }

  private static long count(File file) {
    File[] children = file.listFiles();
    return children == null ? 1 : Stream.of(children).mapToLong(TrialPipeline::count).sum();
  }

  Settings catalog() {
    return BenchServers.read(file).requireLake().requireIceberg().catalog();
  }

  /** Its lake tables as they are now, of which only the metadata can be read. */
  List<Table> lakeTables() {
    try (Lake lake = Lakes.openReadOnly(BenchServers.read(file))) {
      return lake.icebergCatalog().listTables(Namespace.of(database)).stream()
          .map(lake.icebergCatalog()::loadTable)
          .toList();
    }
  }

  Table table() {
    return lakeTables().get(0);
  }

  /** The commits of changes between two epoch milliseconds. Those of maintenance do not count. */
  long commits(long from, long to) {
    long commits = 0;
    for (Table table : lakeTables()) {
      List<Snapshot> snapshots = Lists.newArrayList(table.snapshots());
      if (snapshots.get(0).timestampMillis() > from) {
        throw new RunFailure(
            "its snapshots expired before they were counted. Give a shorter --duration");
      }
      commits +=
          snapshots.stream()
              .filter(
                  each ->
                      !Committer.isUpkeep(each)
                          && each.timestampMillis() >= from
                          && each.timestampMillis() < to)
              .count();
    }
    if (commits == 0) {
      throw new RunFailure("no table has committed; see logs/%s.log".formatted(name));
    }
    return commits;
  }

  private Path log() {
    return env.names.folder().resolve("logs").resolve(name + ".log");
  }

  Process start(String command, String... options) throws IOException {
    List<String> words =
        new ArrayList<>(
            List.of(
                System.getProperty("lakehop.command", "lakehop"), command, "-c", file.toString()));
    words.addAll(List.of(options));
    TimedProcess.awaitQuiet();
    return new ProcessBuilder(words)
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
        .start();
  }

  static double cpuSeconds(Process process) {
    return process.info().totalCpuDuration().orElse(Duration.ZERO).toMillis() / 1000.0;
  }

  /** Runs a command, which must succeed. */
  Cost run(String command, String... options) throws IOException {
    Process process = start(command, options);
    long began = System.nanoTime();
    try {
      double cpu = 0;
      OptionalLong peak = OptionalLong.empty();
      for (; process.isAlive(); pause(POLL)) {
        cpu = Math.max(cpu, cpuSeconds(process));
        peak =
            LongStream.concat(peak.stream(), JavaProgram.peakBytes(process.toHandle()).stream())
                .max();
        if (System.nanoTime() - began > PATIENCE.toNanos()) {
          throw new RunFailure("`" + command + "` did not end");
        }
      }
      if (process.exitValue() != 0) {
        throw new RunFailure(
            "`%s` ended with exit code %s; see logs/%s.log"
                .formatted(command, process.exitValue(), name));
      }
      return new Cost((System.nanoTime() - began) / 1e9, cpu, peak);
    } finally {
      Processes.kill(process);
    }
  }

  void pause(Duration time) {
    if (env.stop.getAsBoolean()) {
      throw new CancellationException();
    }
    LockSupport.parkNanos(time.toNanos());
  }

  Cost catchUp() throws IOException {
    return run("run", "--until-caught-up");
  }

  /** Runs a small pipeline, so that no later run has to write the class archive. */
  static void warmUp(Trial trial, String name) throws IOException {
    trial.fill(name, 1, 1000);
    new TrialPipeline(trial.env, name, name, "").catchUp();
  }

  /** The medians of as many runs as the benchmark makes. */
  Cost median(String command, String... options) throws IOException {
    List<Cost> costs = new ArrayList<>();
    while (costs.size() < env.sizes.runs()) {
      costs.add(run(command, options));
    }
    return new Cost(
        costs.stream().mapToDouble(Cost::wall).sorted().toArray()[costs.size() / 2],
        costs.stream().mapToDouble(Cost::cpu).sorted().toArray()[costs.size() / 2],
        costs.stream().flatMapToLong(cost -> cost.peakBytes.stream()).max());
  }
}
