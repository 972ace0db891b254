package io.lakehop.bench;

import static java.util.Objects.requireNonNull;

import io.lakehop.bench.check.Failure;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.LakeState;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.iceberg.Table;

/**
 * Ways to see from outside how many of a run's records have arrived, where a reader can see them.
 */
final class Gauges {
  private Gauges() {}

  private static LongSupplier fromNow(LongSupplier count) {
    long before = count.getAsLong();
    return () -> count.getAsLong() - before;
  }

  /** Hop 1 commits its counts together with the rows. */
  static LongSupplier sent(ControlLog control) {
    return fromNow(
        () -> {
          control.follow();
          return control.tables().stream()
              .mapToLong(table -> table.counts().read() + table.counts().changed())
              .sum();
        });
  }

  /** Hop 2 reports the offsets that readers see, a few of which hold no record. */
  static LongSupplier shown(
      ControlLog control,
      Config config,
      TableName orders,
      Function<String, List<Long>> endsOf,
      long records) {
    StreamConfig stream = config.streams().stream().findFirst().orElse(null);
    TableName table = stream == null ? orders : stream.table();
    List<Long> ends =
        stream == null
            ? requireNonNull(control.table(table).orElseThrow().feed()).endOffsets()
            : endsOf.apply(stream.topic());
    LongSupplier left =
        () -> {
          control.follow();
          return Offsets.between(
              control.lakeStates(table).stream()
                  .map(LakeState::shownOffsets)
                  .findFirst()
                  .orElse(List.of()),
              ends);
        };
    double offsets = (double) left.getAsLong();
    if (offsets == 0) {
      throw new Failure("its topic has nothing new");
    }
    return () -> records - (long) Math.ceil(records * (left.getAsLong() / offsets));
  }

  static LongSupplier inTopic(BenchEnvironment ground, String topic) {
    int partitions = ground.ends(topic).size();
    return fromNow(
        () ->
            ground.kafka.endOffsets(ground.admin, topic, partitions).stream()
                .mapToLong(end -> end)
                .sum());
  }

  /** For a writer that adds a row for each record, and never compacts. */
  static LongSupplier inTable(Table table) {
    return fromNow(
        () -> {
          table.refresh();
          return table.currentSnapshot() == null
              ? 0
              : Long.parseLong(
                  table.currentSnapshot().summary().getOrDefault("total-records", "0"));
        });
  }
}
