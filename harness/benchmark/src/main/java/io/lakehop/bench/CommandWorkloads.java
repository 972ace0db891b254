package io.lakehop.bench;

import io.lakehop.bench.check.RunFailure;
import io.lakehop.load.run.Limits;
import io.lakehop.load.shop.KeyDistribution;
import io.lakehop.load.shop.Mix;
import io.lakehop.load.shop.ShopShape;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.load.shop.Traffic;
import io.lakehop.model.error.MySqlErrors;
import io.lakehop.model.text.Output;
import java.io.File;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Times whole commands, as users run them. Each pipeline ends with a {@code verify}. */
final class CommandWorkloads {
  private static final int ROWS_PER_SMALL_TABLE = 100;
  private static final int DAYS = 2_000;
  private static final int SCATTERED_UPDATES = 1_000;

  private final BenchEnvironment env;
  private final Scenario work;
  private final List<Figure> figures = new ArrayList<>();

  private CommandWorkloads(BenchEnvironment env, Scenario work) {
    this.env = env;
    this.work = work;
  }

  static List<Figure> measure(BenchEnvironment env, Scenario work) throws IOException {
    CommandWorkloads own = new CommandWorkloads(env, work);
    System.err.println(work.title() + ".");
    try {
      switch (work) {
        case IDLE -> own.idle();
        case TABLES -> own.manyTables();
        default -> own.largeTable();
      }
      return own.figures;
    } catch (RunFailure failure) {
      return List.of(new Figure(work, String.valueOf(failure.getMessage()), null, ""));
    } catch (SQLException e) {
      throw MySqlErrors.explain(
          e, env.servers.requireWriter().address(), env.servers.requireWriter().user());
    }
  }

  private void add(String what, double value, String unit) {
    figures.add(new Figure(work, what, value, unit));
  }

  private ShopWorkload fill(String database, int tables, long rows) {
    ShopWorkload shop =
        new ShopWorkload(env.servers.requireWriter(), database, 1, new ShopShape(tables, 0, false));
    shop.fill(rows, env.stop, progress -> {});
    return shop;
  }

  private void idle() throws IOException, SQLException {
    int many = Math.max(2, env.sizes.tables() * 3 / 10);
    List<Long> queries = new ArrayList<>();
    for (int tables : List.of(1, many)) {
      String name = "idle_" + tables;
      fill(name, tables, (long) tables * ROWS_PER_SMALL_TABLE);
      TrialPipeline pipeline = new TrialPipeline(env, name, name, "");
      pipeline.catchUp();
      long before = queries();
      add(
          "`run --until-caught-up` with nothing to do, " + Output.count(tables, "table"),
          pipeline.median("run", "--until-caught-up").wall(),
          "s");
      queries.add((queries() - before) / env.sizes.runs());
      pipeline.run("status");
      add("`status`, " + Output.count(tables, "table"), pipeline.median("status").wall(), "s");
      pipeline.run("verify");
    }
    add(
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
  private void manyTables() throws IOException {
    int tables = env.sizes.tables();
    ShopWorkload shop = fill("many", tables, (long) tables * ROWS_PER_SMALL_TABLE);
    TrialPipeline pipeline = new TrialPipeline(env, "many", "many", "");
    add("First load of " + Output.count(tables, "small table"), pipeline.catchUp().wall(), "s");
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
      add("Time between a table's commits, with all changing", seconds * tables / commits, "s");
      add("Hop 2's CPU, with maintenance", cpu * 1000 / commits, "ms for each commit");
      add("New files", (double) (files(pipeline, "") - files) / commits, "for each commit");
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

  private void largeTable() throws IOException, SQLException {
    int rows = env.sizes.rows();
    ShopWorkload shop = fill("single", 1, rows);
    try (Connection connection = env.servers.requireWriter().connect();
        Statement statement = connection.createStatement()) {
      statement.execute("SET sql_log_bin = 0");
      statement.execute(
          "UPDATE single.orders SET created_at = '2020-01-01' + INTERVAL ((id - 1) * %d DIV %d) DAY"
              .formatted(DAYS, rows));
    }
    TrialPipeline plain = new TrialPipeline(env, "plain", "single", "");
    double load = plain.catchUp().cpu();
    add("Load by `run --until-caught-up`", load, "CPU s");
    TrialPipeline daily =
        new TrialPipeline(
            env,
            "daily",
            "single",
            "tables: {single.orders: {iceberg: {partition-by: [day(created_at)]}}}\n");
    add(
        "The same into %,d day partitions".formatted(Math.min(rows, DAYS)),
        daily.catchUp().cpu() / load,
        "times that");
    daily.run("verify");
    add("`verify`", plain.median("verify").cpu() / load, "times that");
    String sum = "SELECT status, SUM(amount) FROM single.orders GROUP BY status";
    plain.run("sql", sum);
    add("A grouped sum in `sql`", plain.median("sql", sum).cpu() / load, "times that");
    double idle = plain.catchUp().wall();
    shop.change(
        Limits.atRate(0).withChanges(SCATTERED_UPDATES),
        env.sizes.traffic(false),
        env.stop,
        progress -> {});
    add("What scattered updates add to a restart", plain.catchUp().wall() - idle, "s");
    plain.append(
        "derived: {single.totals: {key: [customer_id], sql: 'SELECT customer_id, COUNT(*) AS orders, SUM(amount) AS total FROM single.orders GROUP BY customer_id'}}\n");
    // The first computation writes the class archive.
    plain.run("derive", "--until-caught-up");
    plain.run("resync", "--table", "single.totals");
    add(
        "A derived table afresh, with the start",
        rows / plain.run("derive", "--until-caught-up").wall(),
        "rows/s");
    plain.run("verify");
  }
}
