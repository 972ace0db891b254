package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.sweep.OldestRecords;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.EarlierValues;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.kafka.publish.TableProducer;
import io.lakehop.kafka.topic.TopicSettings;
import io.lakehop.kafka.topic.TopicUpdates;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.OldestVersion;
import io.lakehop.model.state.TableState.Phase;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes sure that old values leave the mirrors' topics and the changelogs' copies: those of deleted
 * rows within the compaction lag, and those of a newly concealed column as soon as the table has
 * been sent again.
 *
 * <p>Kafka compacts only closed segments, and closes one only when a record comes. So each
 * partition that has been idle for a segment's time gets a record, in a transaction that is
 * aborted.
 */
final class TopicErasure implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicErasure.class);
  private static final int ROUNDS_PER_SEGMENT = 24;
  private static final Duration LEAST_PAUSE = Duration.ofSeconds(1);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final KafkaTransaction transaction;
  private final ControlLog log;
  private final KafkaClients clients;
  private final TopicUpdates updates;
  private final Duration segmentTime;

  /** The feeds, by generation and version, that were checked for earlier values in this round. */
  private final Set<String> seen = new HashSet<>();

  /** The topics whose compaction lag has been bounded. */
  private final Set<String> bounded = new HashSet<>();

  private long nextRoundAt = System.nanoTime();
  private boolean hasMovedEnds;

  TopicErasure(Config config, KafkaTransaction transaction, ControlLog log) {
    this.transaction = transaction;
    this.log = log;
    this.clients = new KafkaClients(config);
    this.updates = new TopicUpdates(config);
    this.segmentTime = TopicSettings.table(config.requireKafka(), Mode.MIRROR).segmentTime();
  }

  /**
   * Does what is due, and says whether that left something to commit. It is called just after a
   * commit.
   */
  boolean run(Collection<CapturedTable> tables) {
    Map<CapturedTable, Feed> mirrors = new LinkedHashMap<>();
    List<Feed> copies = new ArrayList<>();
    for (CapturedTable table : tables) {
      Feed feed = table.feed();
      if (feed != null && feed.mode() == Mode.MIRROR) {
        mirrors.put(table, feed);
      }
      Optional.ofNullable(table.rows().copy()).map(TableProducer::feed).ifPresent(copies::add);
      removeAbandonedCopy(table);
    }
    hasMovedEnds = false;
    if (System.nanoTime() - nextRoundAt >= 0) {
      nextRoundAt =
          System.nanoTime()
              + Math.max(LEAST_PAUSE.toNanos(), segmentTime.toNanos() / ROUNDS_PER_SEGMENT);
      seen.clear();
      attempt(() -> closeSegments(mirrors, copies));
    }
    mirrors.forEach(
        (table, feed) -> {
          if (table.phase() == Phase.LIVE
              && seen.add(feed.generation() + " " + feed.schemaVersion())) {
            attempt(() -> removeEarlierValues(table, feed));
          }
        });
    return hasMovedEnds || transaction.isOpen();
  }

  /** A failure stops no rows, and the next round tries again. */
  private static void attempt(Runnable work) {
    try {
      work.run();
    } catch (LakehopException e) {
      LOG.warn("Could not see to old values in Kafka: {}", e.getMessage());
    }
  }

  private void removeAbandonedCopy(CapturedTable table) {
    Feed copy = table.rows().abandonedCopy();
    if (copy != null) {
      LOG.info(
          "Deleting the outdated records of topic {}. If that is not allowed, they stay until you delete the topic",
          copy.topic());
      attempt(
          () -> {
            updates.deleteBelow(copy.topic(), copy.endOffsets());
            table.rows().abandon(null);
          });
    }
  }

  private void closeSegments(Map<CapturedTable, Feed> mirrors, List<Feed> copies) {
    bounded.addAll(
        updates.boundCompactionLag(
            mirrors.values().stream()
                .map(Feed::topic)
                .filter(topic -> !bounded.contains(topic))
                .toList()));
    Set<TopicPartition> idle =
        updates.idleSince(
            Stream.concat(mirrors.values().stream(), copies.stream()).toList(),
            Instant.now().minus(segmentTime));
    try {
      idle.stream()
          .filter(
              partition -> copies.stream().anyMatch(copy -> copy.topic().equals(partition.topic())))
          .forEach(transaction::sendFiller);
      sendFillers(mirrors, idle);
    } catch (KafkaException e) {
      LOG.warn("Could not close a segment: {}", Causes.summary(e));
    }
    if (transaction.isOpen()) {
      transaction.abort();
      hasMovedEnds = true;
    }
  }

  private void sendFillers(Map<CapturedTable, Feed> mirrors, Set<TopicPartition> idle) {
    mirrors.forEach(
        (table, feed) -> {
          for (int number = 0; number < feed.endOffsets().size(); number++) {
            TopicPartition partition = new TopicPartition(feed.topic(), number);
            if (idle.contains(partition) && table.phase().isFlowing()) {
              table.topic().sendFiller(number);
            } else if (idle.contains(partition)) {
              transaction.sendFiller(partition);
            }
          }
        });
    transaction.flush();
  }

  /**
   * Deletes records from before a column was concealed. Where Kafka refuses, compaction removes
   * them, and a later round notices.
   */
  private void removeEarlierValues(CapturedTable table, Feed feed) {
    TableSchema schema = requireNonNull(table.schema());
    if (schema.concealed().isEmpty() || EarlierValues.columns(log.refresh(), schema).isEmpty()) {
      return;
    }
    updates.deleteBelow(feed.topic(), feed.firstOffsets());
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    int oldest;
    try (KafkaConsumer<byte[], byte[]> consumer = clients.consumer()) {
      oldest =
          OldestRecords.version(
                  consumer,
                  feed.topic(),
                  feed.endOffsets(),
                  () -> {
                    if (System.nanoTime() - deadline > 0) {
                      throw clients.explain(new IOException("no records from " + feed.topic()));
                    }
                  })
              .orElse(schema.version());
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
    transaction.send(new OldestVersion(table.name(), oldest));
  }

  @Override
  public void close() {
    updates.close();
  }
}
