package io.lakehop.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.protocol.ControlCodec;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.SchemaVersion;
import io.lakehop.model.state.TableState;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for hop 1. Rows commit in Kafka transactions together with the control records that
 * account for them, so hop 2 can't tell the difference.
 *
 * <p>Any thread may write. A commit waits for the writes under way, and holds up the next.
 */
final class FeedWriter implements AutoCloseable {
  /** In place of a binlog file's name. It marks the tables as ours. */
  private static final String SOURCE = "lakehop-load";

  private static final long COMMITS = Duration.ofMillis(400).toNanos();

  private final KafkaClients clients;
  private final KafkaProducer<byte[], byte[]> producer;
  private final Map<ShopTable, Topic> topics = new HashMap<>();
  private final ReadWriteLock turns = new ReentrantReadWriteLock(true);
  private final AtomicLong position = new AtomicLong();
  private long committedAt = System.nanoTime();

  /** The count of rows read is the highest id, from which a later run goes on. */
  private static final class Topic {
    final TableState start;
    final Feed feed;
    final AtomicLongArray ends;
    final AtomicLong highestId;
    final AtomicLong changes;
    @Nullable TableState published;

    Topic(TableState start) {
      this.start = start;
      this.feed = requireNonNull(start.feed());
      this.ends = new AtomicLongArray(feed.endOffsets().stream().mapToLong(end -> end).toArray());
      this.highestId = new AtomicLong(start.counts().read());
      this.changes = new AtomicLong(start.counts().changed());
    }

    TableState state() {
      return live(
          start.table(),
          feed.endingAt(IntStream.range(0, ends.length()).mapToObj(ends::get).toList()),
          highestId.get(),
          changes.get());
    }
  }

  FeedWriter(Config config, String database, Shape shape) {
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
      this.producer = clients.transactionalProducer();
      try {
        begin(admin, log, database, shape);
      } catch (RuntimeException e) {
        close();
        throw e instanceof TableProblem problem
            ? LakehopException.setup(problem.text())
            : explained(e);
      }
    }
  }

  private void begin(Topics admin, ControlLog log, String database, Shape shape) {
    producer.initTransactions();
    log.awaitTopic();
    position.set(log.mark().map(mark -> mark.position().offset()).orElse(0L));
    producer.beginTransaction();
    for (ShopTable table : shape.orderTables()) {
      TableName name = new TableName(database, table.sqlName());
      topics.put(table, new Topic(log.table(name).orElseGet(() -> create(admin, name))));
    }
    commit();
  }

  private TableState create(Topics admin, TableName table) {
    String name = admin.nameFor(table);
    Topics.Found topic =
        admin.find(name, Mode.MIRROR).orElseGet(() -> admin.create(name, Mode.MIRROR));
    List<Long> ends = admin.endOffsets(topic.name(), topic.partitions());
    if (ends.stream().anyMatch(end -> end > 0)) {
      throw new TableProblem(
          ProblemCode.UNFIT_TOPIC,
          "Topic %s already holds records, so nothing was written to it. Use a config with another name."
              .formatted(name));
    }
    send(new SchemaVersion(Order.schema(table)));
    return live(
        table,
        new Feed(
            topic.name(),
            topic.id(),
            UUID.randomUUID().toString(),
            Mode.MIRROR,
            1,
            ends,
            ends,
            false,
            true,
            null),
        0,
        0);
  }

  private static TableState live(TableName table, Feed feed, long highestId, long changes) {
    return new TableState(
        table,
        TableState.Phase.LIVE,
        null,
        feed,
        new BinlogPosition(SOURCE, 0),
        null,
        null,
        new TableState.Counts(highestId, changes, 0),
        null,
        null,
        null,
        null);
  }

  private Topic topic(ShopTable table) {
    return requireNonNull(topics.get(table));
  }

  long highestId(ShopTable table) {
    return topic(table).highestId.get();
  }

  /** Grows with every record of every run. */
  long records() {
    return topics.values().stream()
        .mapToLong(topic -> topic.highestId.get() + topic.changes.get())
        .sum();
  }

  /** Sends the records of one transaction of the source, which readers see together. */
  void write(Consumer<Sender> records) {
    turns.readLock().lock();
    try {
      records.accept(new Sender());
    } catch (KafkaException e) {
      throw explained(e);
    } finally {
      turns.readLock().unlock();
    }
  }

  final class Sender {
    private final BinlogPosition place = new BinlogPosition(SOURCE, position.incrementAndGet());
    private final long time = System.currentTimeMillis();
    private final Map<io.lakehop.model.position.Operation, List<Header>> headers =
        new EnumMap<>(io.lakehop.model.position.Operation.class);
    private @Nullable Runnable onNextAnswer;

    void timeNext(Runnable onAnswer) {
      onNextAnswer = onAnswer;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
    void send(
        ShopTable table,
        io.lakehop.model.position.Operation operation,
        long id,
        byte @Nullable [] row) {
      Topic topic = topic(table);
      byte[] key = ("{\"id\":" + id + "}").getBytes(UTF_8);
      Runnable onAnswer = onNextAnswer;
      onNextAnswer = null;
      producer.send(
          new ProducerRecord<>(
              topic.feed.topic(),
              Utils.toPositive(Utils.murmur2(key)) % topic.ends.length(),
              key,
              row,
              headers.computeIfAbsent(
                  operation, none -> RowHeaders.of(operation, place, time * 1000, 1))),
          (written, failure) -> {
            if (failure == null) {
              topic.ends.accumulateAndGet(written.partition(), written.offset() + 1, Math::max);
              Optional.ofNullable(onAnswer).ifPresent(Runnable::run);
            }
          });
      if (operation == io.lakehop.model.position.Operation.READ
          || operation == io.lakehop.model.position.Operation.INSERT) {
        topic.highestId.accumulateAndGet(id, Math::max);
      } else {
        topic.changes.incrementAndGet();
      }
    }
  }

  void commitIfDue() {
    if (System.nanoTime() - committedAt > COMMITS) {
      commit();
    }
  }

  void commit() {
    turns.writeLock().lock();
    try {
      producer.flush();
      for (Topic topic : topics.values()) {
        TableState state = topic.state();
        if (!state.equals(topic.published)) {
          send(state);
          topic.published = state;
        }
      }
      send(new Mark(new BinlogPosition(SOURCE, position.get()), System.currentTimeMillis(), 0, 0));
      producer.commitTransaction();
      producer.beginTransaction();
      committedAt = System.nanoTime();
    } catch (KafkaException e) {
      throw explained(e);
    } finally {
      turns.writeLock().unlock();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
  private void send(ControlRecord record) {
    producer.send(ControlCodec.encode(clients.controlTopic(), record));
  }

  private RuntimeException explained(RuntimeException failure) {
    return failure instanceof KafkaException ? clients.explain(failure) : failure;
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(3));
  }
}
