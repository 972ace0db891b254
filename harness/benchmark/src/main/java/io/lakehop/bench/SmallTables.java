package io.lakehop.bench;

import static java.util.Objects.requireNonNull;

import io.lakehop.load.run.Limits;
import io.lakehop.load.shop.KeyDistribution;
import io.lakehop.load.shop.Mix;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.load.shop.Traffic;
import io.lakehop.model.text.Output;
import io.lakehop.stack.Processes;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** The workloads in which a start, a table or a commit costs more than the rows. */
final class SmallTables {
  private static final int ROWS_PER_SMALL_TABLE = 100;
  private static final int COMMITS_PER_SECOND = 8;
  private static final int MOST_WARM_UPS = 6;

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
    Limits load =
        Limits.atRate(Math.max(10, tables / 2)).withDuration(env.sizes.duration().plusSeconds(20));
    Spent spent = spend(pipeline, shop, load, () -> 0);
    trial.add(
        "Time between a table's commits, with all changing",
        spent.seconds * tables / spent.commits,
        "s");
    trial.add(
        "Hop 2's CPU, with maintenance", spent.cpu * 1000 / spent.commits, "ms for each commit");
    trial.add("New files", (double) spent.files / spent.commits, "for each commit");
  }

  /** Commits single rows to a {@code hive} catalog. */
  void oneRow() throws IOException {
    ShopWorkload shop = trial.fill("lone", 1, ROWS_PER_SMALL_TABLE);
    Limits load =
        Limits.atRate(COMMITS_PER_SECOND).withDuration(env.sizes.duration().plusSeconds(20));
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
      Spent spent = spend(pipeline, shop, load, metastore::calls);
      trial.add(
          "A commit of one row, with maintenance",
          spent.cpu * 1000 / spent.commits,
          "ms of hop 2's CPU");
      trial.add("Its new files", (double) spent.files / spent.commits, "files");
      trial.add("Its calls to the metastore", (double) spent.calls / spent.commits, "calls");
    }
  }

  /** All that hop 2 did in some time, and how many commits of changes it made. */
  private record Spent(double seconds, double cpu, long commits, long files, long calls) {}

  /** Runs both hops under a load, to warm up and then to measure. */
  private Spent spend(TrialPipeline pipeline, ShopWorkload shop, Limits load, LongSupplier calls)
      throws IOException {
    Traffic updates = new Traffic(new Mix(0, 1, 0), KeyDistribution.UNIFORM, 1, 1, 1, true, false);
    Spent spent;
    long loaded = pipeline.files();
    Process hopOne = pipeline.start("cdc-to-kafka");
    Process hopTwo = pipeline.start("kafka-to-lake");
    try {
      // On a slow machine, the hops' start can take all of a warm-up.
      for (int tries = 0; tries < MOST_WARM_UPS && pipeline.files() == loaded; tries++) {
        shop.change(load, updates, env.stop, progress -> {});
      }
      long files = pipeline.files();
      long called = calls.getAsLong();
      double cpu = TrialPipeline.cpuSeconds(hopTwo);
      long began = System.currentTimeMillis();
      shop.change(load, updates, env.stop, progress -> {});
      long ended = System.currentTimeMillis();
      cpu = TrialPipeline.cpuSeconds(hopTwo) - cpu;
      called = calls.getAsLong() - called;
      files = pipeline.files() - files;
      spent =
          new Spent((ended - began) / 1000.0, cpu, pipeline.commits(began, ended), files, called);
    } finally {
      Processes.kill(hopOne);
      Processes.kill(hopTwo);
    }
    pipeline.catchUp();
    pipeline.run("verify");
    return spent;
  }
}
