package io.lakehop.lake.replay;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Offsets;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * How far each partition of a table's topic goes before its first unwanted record.
 *
 * @param ends per partition, the offset after the last wanted record
 * @param last the latest of the wanted records; null if there is none
 */
record TopicScan(List<Long> ends, @Nullable Change last) {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** What the headers of a record say. All records of a MySQL transaction say the same. */
  record Change(Instant time, BinlogPosition position, int schemaVersion) {
    /** Null for a record that Lakehop did not write. */
    static @Nullable Change of(Headers headers) {
      String position = RowHeaders.text(headers, RowHeaders.POSITION);

      try {
        return new Change(
            CutsAround.ofMicros(TopicRecord.event(headers).epochMicros()),
            BinlogPosition.parse(position),
            RowHeaders.schemaVersion(headers));
      } catch (NumberFormatException foreign) {
        return null;
      }
    }
  }

  /** Reads from some offsets, up to others at most. */
  static TopicScan of(
      KafkaClients clients,
      String topic,
      List<Long> from,
      List<Long> limits,
      Predicate<Change> isWanted) {
    List<Long> ends = new ArrayList<>(from);
    Change last = null;
    Set<TopicPartition> open = new HashSet<>(KafkaClients.partitionsOf(topic, from.size()));
    KafkaConsumer<byte[], byte[]> consumer = clients.consumer();
    try {
      consumer.assign(open);
      open.forEach(each -> consumer.seek(each, from.get(each.partition())));
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      while (!open.isEmpty()) {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(50));
        if (!records.isEmpty()) {
          deadline = System.nanoTime() + PATIENCE.toNanos();
        } else if (System.nanoTime() - deadline > 0) {
          throw clients.explain(new IOException("no records from " + topic));
        }
        for (TopicPartition partition : List.copyOf(open)) {
          long limit = Offsets.of(limits, partition.partition());
          boolean isOver = consumer.position(partition) >= limit;
          for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
            Change change = Change.of(record.headers());
            if (record.offset() >= limit || (change != null && !isWanted.test(change))) {
              isOver = true;
              break;
            }
            if (change != null) {
              ends.set(partition.partition(), record.offset() + 1);
              last = last == null || change.time.isAfter(last.time) ? change : last;
            }
          }
          if (isOver) {
            open.remove(partition);
            consumer.pause(List.of(partition));
          }
        }
      }
      return new TopicScan(List.copyOf(ends), last);
    } catch (KafkaException e) {
      throw clients.explain(e);
    } finally {
      consumer.close(Duration.ZERO);
    }
  }
}
