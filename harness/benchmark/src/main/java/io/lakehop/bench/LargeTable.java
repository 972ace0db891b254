package io.lakehop.bench;

import io.lakehop.load.run.Limits;
import io.lakehop.load.shop.ShopWorkload;
import java.io.IOException;
import java.sql.SQLException;

/** The workloads of commands on one large table. */
final class LargeTable {
  private static final int DAYS = 2_000;
  private static final int SCATTERED_UPDATES = 1_000;

  private final Trial trial;
  private final BenchEnvironment env;

  LargeTable(Trial trial) {
    this.trial = trial;
    this.env = trial.env;
  }

  void commands() throws IOException, SQLException {
    int rows = env.sizes.rows();
    trial.fill("single", 1, rows);
    trial.execute(
        "SET sql_log_bin = 0",
        "UPDATE single.orders SET created_at = '2020-01-01' + INTERVAL ((id - 1) * %d DIV %d) DAY"
            .formatted(DAYS, rows));
    TrialPipeline plain = new TrialPipeline(env, "plain", "single", "");
    double load = plain.catchUp().cpu();
    trial.add("Load by `run --until-caught-up`", load, "CPU s");
    TrialPipeline daily =
        new TrialPipeline(
            env,
            "daily",
            "single",
            "tables: {single.orders: {iceberg: {partition-by: [day(created_at)]}}}\n");
    trial.add(
        "The same into %,d day partitions".formatted(Math.min(rows, DAYS)),
        daily.catchUp().cpu() / load,
        "times that");
    daily.run("verify");
    trial.add("`verify`", plain.median("verify").cpu() / load, "times that");
    String sum = "SELECT status, SUM(amount) FROM single.orders GROUP BY status";
    plain.run("sql", sum);
    trial.add("A grouped sum in `sql`", plain.median("sql", sum).cpu() / load, "times that");

    plain.append(
        "derived: {single.totals: {key: [customer_id], sql: 'SELECT customer_id, COUNT(*) AS orders, SUM(amount) AS total FROM single.orders GROUP BY customer_id'}}\n");
    // The first computation writes the class archive.
    plain.run("derive", "--until-caught-up");
    plain.run("resync", "--table", "single.totals");
    trial.add(
        "A derived table afresh, with the start",
        rows / plain.run("derive", "--until-caught-up").wall(),
        "rows/s");
    plain.run("verify");
  }

  /** Its figures for several sizes tell how time and memory grow. */
  void scale() throws IOException {
    int rows = env.sizes.rows();
    ShopWorkload shop = trial.fill("large", 1, rows);
    TrialPipeline pipeline = new TrialPipeline(env, "large", "large", "");
    TrialPipeline.Cost load = pipeline.catchUp();
    trial.add("Load of %,d rows through both hops".formatted(rows), rows / load.wall(), "rows/s");
    trial.add("Its CPU time", load.cpu() * 1e6 / rows, "s for a million rows");
    load.peakBytes()
        .ifPresent(bytes -> trial.add("Its peak memory", (double) (bytes >> 20), "MiB"));
    trial.update(shop, Limits.atRate(0).withChanges(SCATTERED_UPDATES));
    trial.add(
        "A restart with %,d scattered updates, until its end".formatted(SCATTERED_UPDATES),
        pipeline.catchUp().wall(),
        "s");
    trial.add("`verify`", rows / pipeline.run("verify").wall(), "rows/s");
  }
}
