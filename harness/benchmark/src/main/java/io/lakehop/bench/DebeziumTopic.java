package io.lakehop.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lakehop.bench.check.BenchSchemas;
import io.lakehop.bench.check.TopicRows;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.ValueType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes the orders' snapshot and updates as Debezium's MySQL connector would, so that every
 * contender reads the same topic. Its JSON has no schemas, decimals as strings and times as ISO
 * strings, which is what Flink's {@code debezium-json} can read.
 */
final class DebeziumTopic {
  private static final long BINLOG_BYTES = 1 << 30;
  private static final long FIRST_MILLIS = Instant.parse("2025-01-06T00:00:00Z").toEpochMilli();
  private static final String ENVELOPE =
      """
     {"before":%s,"after":%s,"source":{"version":"3.0.0.Final","connector":"mysql","name":"bench","ts_ms":%3$s,"snapshot":"%4$s","db":"%5$s","sequence":null,"ts_us":%3$s000,"ts_ns":%3$s000000,"table":"orders","server_id":1,"gtid":null,"file":"binlog.%8$s","pos":%6$s,"row":0,"thread":null,"query":null},"transaction":null,"op":"%7$s","ts_ms":%3$s,"ts_us":%3$s000,"ts_ns":%3$s000000}""";

  private final BenchEnvironment env;
  private final KafkaProducer<byte[], byte[]> producer;
  private final FileChannel rows;

  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
  private final long[] places;
  private final int[] lengths;
  private final int partitions;
  private long written;

  private DebeziumTopic(
      BenchEnvironment env, KafkaProducer<byte[], byte[]> producer, FileChannel rows) {
    this.env = env;
    this.producer = producer;
    this.rows = rows;
    this.partitions = env.ends(env.names.debeziumTopic()).size();
    this.places = new long[env.sizes.rows() + 1];
    this.lengths = new int[places.length];
  }

  /** Takes the changes from a topic of hop 1's. The rows before them wait in a file. */
  static void write(BenchEnvironment env, String changes) {
    env.ensureTopic(env.names.debeziumTopic(), Mode.CHANGELOG);
    try (KafkaProducer<byte[], byte[]> producer =
            env.kafka.producer(
                Map.of(
                    "batch.size",
                    KafkaClients.BATCH_BYTES,
                    "linger.ms",
                    20,
                    "compression.type",
                    "lz4"),
                Map.of());
        FileChannel rows =
            FileChannel.open(
                Files.createDirectories(env.names.work()).resolve("before-images"),
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
      DebeziumTopic topic = new DebeziumTopic(env, producer, rows);
      new TopicRows(env.kafka, changes, List.of(), env.ends(changes))
          .forEachButDeletes(topic::send);
      producer.flush();
      Exception failed = topic.failure.get();
      if (failed != null) {
        throw env.kafka.explain(failed);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As in a binlog, each change lies after the one that was sent before it. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps a failure.
  private synchronized void send(int partition, long offset, @Nullable Object[] cells) {
    int id = Math.toIntExact((Long) requireNonNull(cells[0]));
    String after = rowOf(cells);
    String before = replace(id, after.getBytes(UTF_8));
    boolean isRead = before.isEmpty();
    String value =
        ENVELOPE.formatted(
            isRead ? "null" : before,
            after,
            FIRST_MILLIS + written / 10_000,
            isRead,
            env.names.database(),
            4 + written % BINLOG_BYTES,
            isRead ? "r" : "u",
            100_001 + written / BINLOG_BYTES);
    producer.send(
        new ProducerRecord<>(
            env.names.debeziumTopic(),
            id % partitions,
            ("{\"id\":" + id + "}").getBytes(UTF_8),
            value.getBytes(UTF_8)),
        (sent, failed) -> failure.compareAndSet(null, failed));
  }

  /** Keeps a row, and returns the one that its key had, or an empty string. */
  private String replace(int id, byte[] row) {
    try {
      ByteBuffer before = ByteBuffer.allocate(lengths[id]);
      rows.read(before, places[id]);
      places[id] = written;
      written += row.length;
      lengths[id] = rows.write(ByteBuffer.wrap(row), places[id]);
      return new String(before.array(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String rowOf(@Nullable Object[] cells) {
    ObjectNode row = JsonNodeFactory.instance.objectNode();
    for (int i = 0; i < cells.length; i++) {
      StreamColumn column = BenchSchemas.ORDERS.get(i);
      Object cell = cells[i];
      boolean isTime =
          column.type().kind() == ValueType.Kind.TIMESTAMP
              || column.type().kind() == ValueType.Kind.TIMESTAMPTZ;
      if (cell instanceof Long number && !isTime) {
        row.put(column.name(), number);
      } else {
        row.put(
            column.name(),
            cell instanceof Long micros
                ? DateTimeUtil.microsToIsoTimestamp(micros) + "Z"
                : Objects.toString(cell, null));
      }
    }
    return row.toString();
  }
}
