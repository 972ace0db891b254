package io.lakehop.lake.consume;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.kafka.Pulse;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Heartbeat;
import io.lakehop.contract.wire.LakeState;
import io.lakehop.contract.wire.TableState;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.LakeFailures;
import io.lakehop.lake.catalog.Provisioner;
import io.lakehop.lake.catalog.StoredOffsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** Follows the control topic, and readies the lake table of each generation that appears there. */
final class Discovery implements AutoCloseable {
  private final Config config;
  private final KafkaClients clients;
  private final ControlLog log;
  private final Admin admin;
  private final Reporter reporter;
  private final Lake lake;
  private final Set<String> generations = new HashSet<>();
  private @Nullable Pulse pulse;

  /** Where to start in each partition. A blocked table has no offsets. */
  record Start(Target target, List<Long> offsets) {}

  Discovery(Config config) {
    this.config = config;
    this.lake = new Lake(config);
    this.clients = new KafkaClients(config);
    this.log = new ControlLog(clients);
    this.admin = clients.admin();
    this.reporter = new Reporter(clients);
  }

  /** Makes every table new again. */
  synchronized void forget() {
    generations.clear();
  }

  /** The generations that have not been given before. */
  synchronized List<Start> next() {
    List<Start> starts = new ArrayList<>();
    for (TableState state : log.refresh().tables()) {
      Feed feed = state.feed();
      if (feed != null && !isOver(state, feed) && generations.add(feed.generation())) {
        starts.add(ready(new Target(log.schema(state.table(), feed.schemaVersion()), feed)));
      }
    }
    reporter.flush();
    if (pulse == null && log.mark().isPresent()) {
      pulse = new Pulse(clients, Heartbeat.Hop.KAFKA_TO_LAKE);
    }
    return starts;
  }

  /** A retired table that has all its rows is the user's to keep or to drop. */
  private boolean isOver(TableState state, Feed feed) {
    return state.phase() == TableState.Phase.RETIRED
        && log.lakeState(state)
            .filter(lakeState -> feed.remainingAfter(lakeState.offsets()) == 0)
            .isPresent();
  }

  private Start ready(Target target) {
    Feed feed = target.feed();
    try {
      if (clients
          .describe(admin, feed.topic())
          .filter(topic -> topic.topicId().toString().equals(feed.topicId()))
          .isEmpty()) {
        throw new TableProblem(
            "Topic %s was deleted or created again. Restart cdc-to-kafka, which then reads the table afresh."
                .formatted(feed.topic()));
      }
      Table table = new Provisioner(config, lake).prepare(target.schema(), feed);
      List<Long> offsets = StoredOffsets.read(table, feed).orElseThrow();
      reporter.report(
          new LakeState(
              target.table(), feed.generation(), offsets, StoredOffsets.liveRows(table), 0, null));
      return new Start(target, offsets);
    } catch (RuntimeException e) {
      String problem = LakeFailures.problemOf(target.table(), e);
      reporter.report(
          new LakeState(target.table(), feed.generation(), feed.firstOffsets(), 0, 0, problem));
      return new Start(target, List.of());
    }
  }

  @Override
  public synchronized void close() {
    IOUtils.closeAllQuietly(pulse, lake, log, reporter, () -> admin.close(Duration.ZERO));
  }
}
