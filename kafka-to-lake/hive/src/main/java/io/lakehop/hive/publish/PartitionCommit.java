package io.lakehop.hive.publish;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.hive.files.HiveLayout;
import io.lakehop.model.config.HiveOptions;
import java.time.Duration;
import java.util.List;

/** A Hive table's {@code partition-commit}, with the defaults filled in. */
record PartitionCommit(
    HiveLayout layout,
    HiveOptions.Trigger trigger,
    Duration delay,
    List<String> policies,
    HiveOptions.Show show) {

  static PartitionCommit of(HiveLayout layout, HiveOptions options) {
    return new PartitionCommit(
        layout,
        requireNonNullElse(
            options.trigger(),
            layout.timeLevel().isPresent()
                ? HiveOptions.Trigger.PARTITION_TIME
                : HiveOptions.Trigger.PROCESS_TIME),
        requireNonNullElse(options.delay(), Duration.ZERO),
        requireNonNullElse(
            options.policies(), List.of(HiveOptions.METASTORE, HiveOptions.SUCCESS_FILE)),
        requireNonNullElse(options.show(), HiveOptions.Show.FIRST_ROWS));
  }

  /** An unpartitioned table never completes, nor does the partition of rows that have no time. */
  boolean canComplete(List<String> values) {
    return !values.isEmpty()
        && (trigger == HiveOptions.Trigger.PROCESS_TIME || layout.end(values).isPresent());
  }

  boolean isDue(List<String> values, long createdAt, PartitionWatermark.Reading watermark) {
    if (!watermark.caughtUp() || !canComplete(values)) {
      return false;
    }
    return trigger == HiveOptions.Trigger.PROCESS_TIME
        ? watermark.takenAt() >= createdAt + delay.toMillis()
        : watermark.time() >= layout.end(values).orElseThrow() + delay.toMillis();
  }

  /** Whether the metastore should have a partition. */
  boolean registers(PublishedState.Partition partition) {
    return partition.values().isEmpty()
        || (policies.contains(HiveOptions.METASTORE)
            && (show == HiveOptions.Show.FIRST_ROWS
                || partition.complete()
                || !canComplete(partition.values())));
  }

  /** A fingerprint of the settings that {@link #registers} depends on. */
  String registering() {
    return policies.contains(HiveOptions.METASTORE) ? show + " " + trigger : "never";
  }
}
