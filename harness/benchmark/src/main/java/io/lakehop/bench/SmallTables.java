package io.lakehop.bench;

import static java.util.Objects.requireNonNull;

import io.lakehop.bench.check.RunFailure;
import io.lakehop.load.run.Limits;
import io.lakehop.load.shop.KeyDistribution;
import io.lakehop.load.shop.Mix;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.load.shop.Traffic;
import io.lakehop.model.text.Output;
import java.io.File;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The workloads in which a start, a table or a commit costs more than the rows. */
final class SmallTables {
  private static final int ROWS_PER_SMALL_TABLE = 100;
  private static final int COMMITS_PER_SECOND = 4;

  private final Trial trial;
  private final BenchEnvironment env;

  SmallTables(Trial trial) {
    this.trial = trial;
    this.env = trial.env;
  }

  void idle() throws IOException, SQLException {
    int many = Math.max(2, env.sizes.tables() * 3 / 10);
    List<Long> queries = new ArrayList<>();
    for (int tables : List.of(1, many)) {
      String name = "idle_" + tables;
      trial.fill(name, tables, (long) tables * ROWS_PER_SMALL_TABLE);
      TrialPipeline pipeline = new TrialPipeline(env, name, name, "");
      pipeline.catchUp();
      long before = queries();
      trial.add(
          "`run --until-caught-up` with nothing to do, " + Output.count(tables, "table"),
          pipeline.median("run", "--until-caught-up").wall(),
          "s");
      queries.add((queries() - before) / env.sizes.runs());
      pipeline.run("status");
      trial.add(
          "`status`, " + Output.count(tables, "table"), pipeline.median("status").wall(), "s");
      pipeline.run("verify");
    }
    trial.add(
        "MySQL queries at a restart",
        (queries.get(1) - queries.get(0)) / (many - 1.0),
        "for each table");
  }

  private long queries() throws SQLException {
    try (Connection connection = env.servers.requireWriter().connect();
        Statement statement = connection.createStatement();
        ResultSet status = statement.executeQuery("SHOW GLOBAL STATUS LIKE 'Questions'")) {
      status.next();
      return status.getLong(2);
    }
  }

  /** Each table gets about five changes in a commit interval. */
  void allChanging() throws IOException {
    int tables = env.sizes.tables();
    ShopWorkload shop = trial.fill("many", tables, (long) tables * ROWS_PER_SMALL_TABLE);
    TrialPipeline pipeline = new TrialPipeline(env, "many", "many", "");
    trial.add(
        "First load of " + Output.count(tables, "small table"), pipeline.catchUp().wall(), "s");
    Traffic updates = new Traffic(new Mix(0, 1, 0), KeyDistribution.UNIFORM, 1, 1, 1, true, false);
    Limits load =
        Limits.atRate(Math.max(10, tables / 2)).withDuration(env.sizes.duration().plusSeconds(20));
    Process hopOne = pipeline.start("cdc-to-kafka");
    Process hopTwo = pipeline.start("kafka-to-lake");
    try {
      shop.change(load, updates, env.stop, progress -> {});
      long commits = files(pipeline, ".metadata.json");
      long files = files(pipeline, "");
      double cpu = TrialPipeline.cpuSeconds(hopTwo);
      long began = System.nanoTime();
      shop.change(load, updates, env.stop, progress -> {});
      cpu = TrialPipeline.cpuSeconds(hopTwo) - cpu;
      double seconds = (System.nanoTime() - began) / 1e9;
      commits = files(pipeline, ".metadata.json") - commits;
      if (commits == 0) {
        throw new RunFailure("no table has committed; see logs/many.log");
      }
      trial.add(
          "Time between a table's commits, with all changing", seconds * tables / commits, "s");
      trial.add("Hop 2's CPU, with maintenance", cpu * 1000 / commits, "ms for each commit");
      trial.add("New files", (double) (files(pipeline, "") - files) / commits, "for each commit");
    } finally {
      TrialPipeline.stop(hopOne);
      TrialPipeline.stop(hopTwo);
    }
    pipeline.catchUp();
    pipeline.run("verify");
  }

  /** Files may come and go meanwhile, which this walk does not mind. */
  private static long files(TrialPipeline pipeline, String ending) {
    return count(pipeline.tables().toFile(), ending);
  }

  private static long count(File file, String ending) {
    File[] children = file.listFiles();
    return children == null
        ? (file.getName().endsWith(ending) ? 1 : 0)
        : Stream.of(children).mapToLong(child -> count(child, ending)).sum();
  }

  /**
   * Commits single rows to a {@code hive} catalog. What hop 2 spends while it is idle is left out.
   */
  void oneRow() throws IOException {
    ShopWorkload shop = trial.fill("lone", 1, ROWS_PER_SMALL_TABLE);
    Traffic updates = new Traffic(new Mix(0, 1, 0), KeyDistribution.UNIFORM, 1, 1, 1, true, false);
    Duration time = env.sizes.duration();
    Limits load = Limits.atRate(COMMITS_PER_SECOND).withDuration(time);
    try (MetastoreTap metastore =
        new MetastoreTap(
            requireNonNull(env.servers.config().requireLake().requireHive().metastore()))) {
      TrialPipeline pipeline =
          new TrialPipeline(
              env,
              "lone",
              "lone",
              "type: hive, uri: \"%s\"".formatted(metastore.uri()),
              "  commit-interval: 100ms\n");
      pipeline.catchUp();
      Process hopOne = pipeline.start("cdc-to-kafka");
      Process hopTwo = pipeline.start("kafka-to-lake");
      try {
        shop.change(load.withDuration(time.multipliedBy(2)), updates, env.stop, progress -> {});
        Spent before = Spent.of(pipeline, hopTwo, metastore);
        shop.change(load, updates, env.stop, progress -> {});
        Spent busy = Spent.of(pipeline, hopTwo, metastore);
        pipeline.pause(time);
        double idle = TrialPipeline.cpuSeconds(hopTwo) - busy.cpu;
        double commits = busy.commits - before.commits;
        if (commits == 0) {
          throw new RunFailure("its table has not committed; see logs/lone.log");
        }
        trial.add(
            "A commit of one row, with maintenance",
            (busy.cpu - before.cpu - idle) * 1000 / commits,
            "ms of CPU");
        trial.add("Its new files", (busy.files - before.files) / commits, "files");
        trial.add("Its calls to the metastore", (busy.calls - before.calls) / commits, "calls");
      } finally {
        TrialPipeline.stop(hopOne);
        TrialPipeline.stop(hopTwo);
      }
      pipeline.catchUp();
      pipeline.run("verify");
    }
  }

  private record Spent(double cpu, long commits, long files, long calls) {
    static Spent of(TrialPipeline pipeline, Process hopTwo, MetastoreTap metastore) {
      return new Spent(
          TrialPipeline.cpuSeconds(hopTwo),
          pipeline.table().currentSnapshot().sequenceNumber(),
          SmallTables.files(pipeline, ""),
          metastore.calls());
    }
  }
}
