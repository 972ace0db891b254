package io.lakehop.bench.check;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.error.Causes;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.ValueType;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads the orders in a range of offsets, as flat JSON or Debezium's envelope, in parallel. */
public record TopicRows(KafkaClients kafka, String topic, List<Long> from, List<Long> to) {
  private static final JsonFactory JSON = new JsonFactory();
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** Gets each partition's records in order, on one thread. */
  public interface Visitor {
    void row(int partition, long offset, @Nullable Object[] cells);
  }

  /** Stores each record's hash at its id, and returns the digest of all the records. */
  public Digest apply(long[] hashes) {
    List<Digest.Adder> adders = Stream.generate(Digest.Adder::new).limit(to.size()).toList();
    forEach(
        false,
        (partition, offset, cells) -> {
          if (!(cells[0] instanceof Long id) || id < 0 || id >= hashes.length) {
            throw new RunFailure("its topic has a row that the source has not");
          }
          long hash = Digest.hash(cells.length, i -> cells[i]);
          hashes[id.intValue()] = hash;
          adders.get(partition).add(hash);
        });
    return adders.stream().map(Digest.Adder::digest).reduce(Digest.EMPTY, Digest::plus);
  }

  public void forEachButDeletes(Visitor visitor) {
    forEach(true, visitor);
  }

  private void forEach(boolean skipsDeletes, Visitor visitor) {
    IntStream.range(0, to.size())
        .parallel()
        .forEach(partition -> readPartition(partition, skipsDeletes, visitor));
  }

  private void readPartition(int partition, boolean skipsDeletes, Visitor visitor) {
    TopicPartition source = new TopicPartition(topic, partition);
    @Nullable Object[] cells = new Object[BenchSchemas.ORDERS.size()];
    try (KafkaConsumer<byte[], byte[]> consumer = kafka.consumer()) {
      consumer.assign(List.of(source));
      consumer.seek(source, Offsets.of(from, partition));
      long heardAt = System.nanoTime();
      while (consumer.position(source) < to.get(partition)) {
        if (System.nanoTime() - heardAt > PATIENCE.toNanos()) {
          throw new RunFailure("Kafka stopped answering while its topic was verified");
        }
        long before = consumer.position(source);
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
          if (skipsDeletes && record.value() == null) {
            continue;
          }
          read(record.value(), cells);
          if (record.key() == null || !Objects.equals(cells[0], digitsOf(record.key()))) {
            throw new RunFailure("its topic has a record under another row's key");
          }
          visitor.row(partition, record.offset(), cells);
        }
        heardAt = consumer.position(source) > before ? System.nanoTime() : heardAt;
      }
    }
  }

  private static long digitsOf(byte[] key) {
    long number = 0;
    for (byte next : key) {
      number = Character.isDigit(next) ? number * 10 + next - '0' : number;
    }
    return number;
  }

  private static void read(byte @Nullable [] json, @Nullable Object[] cells) {
    try (JsonParser parser = JSON.createParser(requireNonNullElse(json, new byte[0]))) {
      parser.nextToken();
      if (parser.nextValue() != null && parser.currentName().equals("before")) {
        parser.skipChildren().nextValue();
        parser.nextValue();
      }
      for (int column = 0; column < cells.length; column++, parser.nextValue()) {
        StreamColumn wanted = BenchSchemas.ORDERS.get(column);
        if (!wanted.name().equals(parser.currentName())) {
          throw new RunFailure("its topic has a record without " + wanted.name());
        }
        cells[column] =
            parser.currentToken() == JsonToken.VALUE_NULL
                ? null
                : cell(parser, wanted.type().kind());
      }
    } catch (IOException | DateTimeException | NumberFormatException e) {
      throw new RunFailure("its topic has a record that is no order (" + Causes.summary(e) + ")");
    }
  }

  /** A time is text, or a number of milliseconds. */
  private static Object cell(JsonParser parser, ValueType.Kind kind) throws IOException {
    return switch (kind) {
      case STRING -> parser.getText();
      case DECIMAL -> new BigDecimal(parser.getText());
      case TIMESTAMP, TIMESTAMPTZ ->
          parser.currentToken().isNumeric()
              ? parser.getLongValue() * 1000
              : micros(parser.getText().replace("Z", ""));
      default -> parser.getLongValue();
    };
  }

  private static long micros(String time) {
    return DateTimeUtil.microsFromTimestamp(LocalDateTime.parse(time.replace(' ', 'T')));
  }
}
