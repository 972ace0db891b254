package io.lakehop.load.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.kafka.publish.CutWriter;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.kafka.publish.TableProducer;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.SchemaVersion;
import io.lakehop.model.state.TableState;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for hop 1: creates the orders' topics and keeps their states. It writes through hop 1's
 * {@link KafkaTransaction} and {@link TableProducer}, so hop 2 can't tell the difference.
 *
 * <p>Any thread may write. A commit waits for the writes under way, and holds up the next.
 */
public final class FeedWriter implements AutoCloseable {
  /** The binlog file name in positions, which marks the tables as the generator's. */
  private static final String SOURCE = "lakehop-load";

  private static final long COMMIT_INTERVAL_NANOS = Duration.ofMillis(400).toNanos();

  private final KafkaClients clients;
  private final KafkaTransaction transaction;
  private final CutWriter cuts;
  private final Map<ShopTable, Topic> topics = new HashMap<>();
  private final ReadWriteLock commitLock = new ReentrantReadWriteLock(true);
  private final AtomicLong position = new AtomicLong();
  private long committedAt = System.nanoTime();

  /** One table. Its state stores the highest id as the rows read, for a later run to resume. */
  private final class Topic {
    final TableName table;
    final TableProducer producer;
    final AtomicLong highestId;
    final AtomicLong changes;

    Topic(TableName table, Feed feed, TableState.Counts counts) {
      this.table = table;
      this.producer = new TableProducer(transaction, feed, KafkaClients.MAX_RECORD_BYTES);
      this.highestId = new AtomicLong(counts.read());
      this.changes = new AtomicLong(counts.changed());
    }

    TableState state() {
      return new TableState(
          table,
          TableState.Phase.LIVE,
          null,
          producer.feed(),
          new BinlogPosition(SOURCE, 0),
          null,
          null,
          new TableState.Counts(highestId.get(), changes.get(), 0),
          null,
          null,
          null,
          null,
          null,
          null);
    }
  }

  public FeedWriter(Config config, String database, ShopShape shape) {
    this.clients = new KafkaClients(config);
    try (Topics admin = new Topics(config);
        ControlLog log = ControlLog.read(clients)) {
      if (log.heardAt(Heartbeat.Hop.CDC_TO_KAFKA).isPresent()
          || log.tables().stream().anyMatch(table -> !table.since().file().equals(SOURCE))) {
        throw LakehopException.setup(
            "cdc-to-kafka has run in pipeline %s, so nothing was written to it. Use a config with another name."
                .formatted(config.name()));
      }
      admin.ensureControl();
      try {
        this.transaction = new KafkaTransaction(clients);
      } catch (KafkaException e) {
        throw clients.explain(e);
      }
      try {
        log.awaitTopic();
        this.cuts = new CutWriter(transaction, log, admin.ensureCuts().orElse(null));
        begin(admin, log, database, shape);
      } catch (RuntimeException e) {
        close();
        if (e instanceof TableProblem problem) {
          throw LakehopException.setup(problem.text());
        }
        throw e instanceof KafkaException ? clients.explain(e) : e;
      }
    }
  }

  private void begin(Topics admin, ControlLog log, String database, ShopShape shape) {
    position.set(log.own().mark().map(mark -> mark.position().offset()).orElse(0L));
    for (ShopTable table : shape.orderTables()) {
      TableName name = new TableName(database, table.sqlName());
      TableState last = log.table(name).orElse(null);
      topics.put(
          table,
          last == null
              ? create(admin, table, name)
              : new Topic(name, requireNonNull(last.feed()), last.counts()));
    }
    commit();
  }

  private Topic create(Topics admin, ShopTable orders, TableName table) {
    String name = admin.nameFor(table);
    Topics.Found topic =
        admin.find(name, Mode.MIRROR).orElseGet(() -> admin.create(name, Mode.MIRROR));
    List<Long> ends = admin.endOffsets(topic.name(), topic.partitions());
    if (ends.stream().anyMatch(end -> end > 0)) {
      throw LakehopException.setup(
          "Topic %s already holds records, so nothing was written to it. Use a config with another name."
              .formatted(name));
    }
    transaction.send(new SchemaVersion(orders.schema(table)));
    String generation = UUID.randomUUID().toString();
    Feed feed =
        new Feed(
            topic.name(),
            topic.id(),
            generation,
            Mode.MIRROR,
            1,
            ends,
            ends,
            false,
            true,
            null,
            0,
            null);
    return new Topic(table, feed, new TableState.Counts(0, 0, 0));
  }

  private Topic topic(ShopTable table) {
    return requireNonNull(topics.get(table));
  }

  long highestId(ShopTable table) {
    return topic(table).highestId.get();
  }

  /** A count that grows from run to run, so that each run draws other changes. */
  long records() {
    return topics.values().stream()
        .mapToLong(topic -> topic.highestId.get() + topic.changes.get())
        .sum();
  }

  /** Sends the records of one transaction of the source, which readers see together. */
  void write(Consumer<Sender> records) {
    commitLock.readLock().lock();
    try {
      records.accept(new Sender());
    } catch (KafkaException e) {
      throw clients.explain(e);
    } finally {
      commitLock.readLock().unlock();
    }
  }

  final class Sender {
    private final BinlogPosition eventPosition =
        new BinlogPosition(SOURCE, position.incrementAndGet());
    private final long time = System.currentTimeMillis();
    private final Map<Operation, List<Header>> headers = new EnumMap<>(Operation.class);
    private @Nullable Runnable onNextWritten;

    void timeNext(Runnable onWritten) {
      onNextWritten = onWritten;
    }

    /** Sends one record. The order is null for a delete. */
    void send(ShopTable table, Operation operation, long id, @Nullable Order order) {
      Topic topic = topic(table);
      byte[] key = ("{\"id\":" + id + "}").getBytes(UTF_8);
      byte[] row = order == null ? null : order.json(id);
      List<Header> shared =
          headers.computeIfAbsent(
              operation, none -> RowHeaders.of(operation, eventPosition, time * 1000, 1));
      if (onNextWritten == null) {
        topic.producer.send(key, row, shared);
      } else {
        topic.producer.send(key, row, shared, onNextWritten);
        onNextWritten = null;
      }
      if (operation == Operation.READ || operation == Operation.INSERT) {
        topic.highestId.accumulateAndGet(id, Math::max);
      } else {
        topic.changes.incrementAndGet();
      }
    }
  }

  void commitIfDue() {
    if (System.nanoTime() - committedAt > COMMIT_INTERVAL_NANOS) {
      commit();
    }
  }

  void commit() {
    commitLock.writeLock().lock();
    try {
      Mark mark =
          new Mark(new BinlogPosition(SOURCE, position.get()), System.currentTimeMillis(), 0, 0);
      cuts.cut(() -> topics.values().stream().map(Topic::state).toList(), mark, null);
      transaction.commit();
      committedAt = System.nanoTime();
    } catch (KafkaException e) {
      throw clients.explain(e);
    } finally {
      commitLock.writeLock().unlock();
    }
  }

  @Override
  public void close() {
    transaction.close();
  }
}
