package io.lakehop.bench;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.lakehop.bench.check.RunFailure;
import io.lakehop.load.run.Limits;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.stack.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;

/** What updates all over a table cost its compaction and its readers. */
record ScatteredUpdates(Trial trial) {
  private static final String NAME = "scattered";
  private static final int UPDATES_PER_SECOND = 5_000;
  private static final int SAMPLES = 8;

  /**
   * A busy process compacts a file once a tenth of its rows are deleted. Some updates hit the same
   * row.
   */
  private static final double UPDATED_SHARE = 0.11;

  void measure() throws IOException {
    BenchEnvironment env = trial.env;
    ShopWorkload shop = trial.fill(NAME, 1, env.sizes.rows());
    TrialPipeline pipeline = new TrialPipeline(env, NAME, NAME, "");
    pipeline.catchUp();
    long loaded = pipeline.table().currentSnapshot().snapshotId();

    long updates = (long) (env.sizes.rows() * UPDATED_SHARE);
    trial.update(shop, Limits.atRate(0).withChanges(updates));
    pipeline.catchUp();
    List<Snapshot> snapshots = Lists.reverse(Lists.newArrayList(pipeline.table().snapshots()));
    Snapshot clean = snapshots.get(0);
    Snapshot updated =
        snapshots.stream()
            .filter(each -> !each.operation().equals(DataOperations.REPLACE))
            .findFirst()
            .orElseThrow();
    if (clean.equals(updated)) {
      throw new RunFailure("its table is too small to be compacted. Give more --rows");
    }
    if (!Objects.equals(updated.parentId(), loaded)) {
      throw new RunFailure(
          "its updates took several commits, so their compaction can't be timed. Give fewer --rows");
    }
    trial.add(
        "The most scattered updates that compaction could keep up with",
        updates * 1000.0 / (clean.timestampMillis() - updated.timestampMillis()),
        "a second");
    if (env.options.baselines()) {
      scan(pipeline, clean, snapshotsUnderLoad(pipeline, shop));
      pipeline.catchUp();
    }
    pipeline.run("verify");
  }

  /** The snapshots that a reader would have met at even steps, after one such step to settle. */
  private List<Snapshot> snapshotsUnderLoad(TrialPipeline pipeline, ShopWorkload shop)
      throws IOException {
    List<Snapshot> met = new ArrayList<>();
    Limits step =
        Limits.atRate(UPDATES_PER_SECOND).withDuration(trial.env.sizes.warmUp().plusMillis(1300));
    Process run = pipeline.start("run");
    try {
      trial.update(shop, step);
      while (met.size() < SAMPLES) {
        trial.update(shop, step);
        met.add(pipeline.table().currentSnapshot());
      }
    } finally {
      Processes.kill(run);
    }
    return met;
  }

  private void scan(TrialPipeline pipeline, Snapshot clean, List<Snapshot> changed)
      throws IOException {
    BenchEnvironment env = trial.env;

    Properties task = new Properties();
    task.put("work", Scenario.SCATTERED.key());
    task.put("parallelism", Integer.toString(env.configs.flinkParallelism()));
    task.put("database", NAME);
    pipeline.catalog().reveal().forEach((key, value) -> task.put("catalog." + key, value));
    task.put("clean", Long.toString(clean.snapshotId()));
    task.put(
        "changed",
        changed.stream().map(each -> Long.toString(each.snapshotId())).collect(joining(",")));
    Path folder = Files.createDirectories(env.names.work().resolve(NAME));
    Path log = env.names.folder().resolve("logs").resolve(NAME + "-spark.log");
    try (TimedProcess spark =
        TimedProcess.start(Peers.launch(Contender.SPARK, task, folder), folder, log, env.stop)) {
      spark.awaitExit();
    }
    List<String> ratios = Files.readAllLines(folder.resolve("ratios"));
    trial.add(
        "Spark's scan of all columns under %,d updates/s".formatted(UPDATES_PER_SECOND),
        Double.parseDouble(ratios.get(0)),
        "times a clean table's");
    trial.add(
        "The same for one column", Double.parseDouble(ratios.get(1)), "times a clean table's");
  }
}
