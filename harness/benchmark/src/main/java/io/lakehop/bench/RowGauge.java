package io.lakehop.bench;

import static java.util.Objects.requireNonNull;

import io.lakehop.bench.check.RunFailure;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.LakeState;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.PropertyUtil;

/** Counts, from outside a contender's process, how many of a run's records are visible. */
interface RowGauge {
  long arrived(TimedProcess process) throws IOException;

  private static RowGauge fromNow(LongSupplier count) {
    long before = count.getAsLong();
    return process -> count.getAsLong() - before;
  }

  /** For hop 1, which commits its counts to the control topic in one transaction with the rows. */
  static RowGauge sent(ControlLog control) {
    return fromNow(
        () -> {
          control.follow();
          return control.tables().stream()
              .mapToLong(table -> table.counts().read() + table.counts().changed())
              .sum();
        });
  }

  /** For hop 2. It reports offsets, not all of which hold a record, so they are scaled. */
  static RowGauge shown(BenchEnvironment env, ControlLog control, Config config, long records) {
    StreamConfig stream = config.streams().stream().findFirst().orElse(null);
    TableName table = stream == null ? env.names.orders() : stream.table();
    List<Long> ends =
        stream == null
            ? requireNonNull(control.table(table).orElseThrow().feed()).endOffsets()
            : env.ends(stream.topic());
    LongSupplier left =
        () -> {
          control.follow();
          Optional<LakeState> state = control.lakeStates(table).stream().findFirst();
          return Offsets.between(state.map(LakeState::shownOffsets).orElse(List.of()), ends);
        };
    double offsets = (double) left.getAsLong();
    if (offsets == 0) {
      throw new RunFailure("its topic has nothing new");
    }
    return process -> records - (long) Math.ceil(records * (left.getAsLong() / offsets));
  }

  /** For a merged table's first load, in which each record is a row. */
  static RowGauge merged(ControlLog control, TableName table) {
    return fromNow(
        () -> {
          control.follow();
          return control.lakeStates(table).stream().mapToLong(LakeState::rows).sum();
        });
  }

  /** For a peer that makes all of its rows visible only when its job ends. */
  static RowGauge atJobEnd(long records) {
    return process -> process.hasPrinted(TimedProcess.ENDED) ? records : 0;
  }

  static RowGauge inTopic(BenchEnvironment env, String topic) {
    int partitions = env.ends(topic).size();
    return fromNow(
        () ->
            env.kafka.endOffsets(env.admin, topic, partitions).stream()
                .mapToLong(end -> end)
                .sum());
  }

  /**
   * For a peer, which writes a row for each record and never compacts. Deletes are not subtracted,
   * unlike in a count of live rows: an upsert that replaces a row has still moved its record.
   */
  static RowGauge inTable(Table table) {
    return fromNow(
        () -> {
          table.refresh();
          Snapshot current = table.currentSnapshot();
          return current == null
              ? 0
              : PropertyUtil.propertyAsLong(current.summary(), "total-records", 0);
        });
  }
}
