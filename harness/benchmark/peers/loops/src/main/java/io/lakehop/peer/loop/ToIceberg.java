package io.lakehop.peer.loop;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.lakehop.peer.Task;
import java.io.IOException;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.parquet.Parquet;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Appends each record as a row, with Iceberg's own parquet writer, and commits once. */
final class ToIceberg {
  private static final JsonFactory JSON = new JsonFactory();

  private final Task task;
  private final Table table;
  private final boolean clicks;

  ToIceberg(Task task) {
    this.task = task;
    this.clicks = task.get("work").equals("clicks");
    this.table =
        CatalogUtil.buildIcebergCatalog("lake", task.catalog(""), new Configuration())
            .loadTable(TableIdentifier.of(task.get("database"), task.get("table")));
  }

  void append() throws ExecutionException, InterruptedException {
    AppendFiles append = table.newAppend();
    task.started();
    Loops.sideBySide(
        task.parallelism(),
        thread -> {
          for (DataWriter<StructLike> file : write(thread)) {
            file.close();
            synchronized (append) {
              append.appendFile(file.toDataFile());
            }
          }
        });
    append.commit();
  }

  private Collection<DataWriter<StructLike>> write(int thread) throws IOException {

    OutputFileFactory names = OutputFileFactory.builderFor(table, thread, 0).build();
    Map<PartitionKey, DataWriter<StructLike>> files = new HashMap<>();
    PartitionKey partition = new PartitionKey(table.spec(), table.schema());
    StructLike row = GenericRecord.create(table.schema());
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            new HashMap<>(task.kafka("", Task.CONSUMER)),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      List<TopicPartition> share =
          consumer.partitionsFor(task.get("topic")).stream()
              .filter(each -> each.partition() % task.parallelism() == thread)
              .map(each -> new TopicPartition(each.topic(), each.partition()))
              .toList();
      consumer.assign(share);
      consumer.seekToBeginning(share);
      Map<TopicPartition, Long> ends = consumer.endOffsets(share);
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
          if (clicks) {
            readClick(record.value(), row);
          } else {
            readOrder(record.value(), row);
          }
          partition.partition(row);
          DataWriter<StructLike> file = files.get(partition);
          if (file == null) {
            file =
                Parquet.writeData(names.newOutputFile())
                    .forTable(table)
                    .withPartition(partition.copy())
                    .createWriterFunc(InternalWriter::createWriter)
                    .build();
            files.put(partition.copy(), file);
          }
          file.write(row);
        }
      }
    }
    return files.values();
  }

  private static void readClick(byte[] line, StructLike row) {
    long[] numbers = new long[4];
    int field = 0;
    for (byte next : line) {
      if (next == '\t') {
        field++;
      } else {
        numbers[field] = numbers[field] * 10 + next - '0';
      }
    }
    row.set(0, numbers[0]);
    row.set(1, (int) numbers[1]);
    row.set(2, (int) numbers[2]);
    row.set(3, numbers[3] * 1000);
  }

  private static void readOrder(byte[] json, StructLike row) throws IOException {
    try (JsonParser parser = JSON.createParser(json)) {
      parser.nextToken();
      for (int column = 0; parser.nextValue() != JsonToken.END_OBJECT; column++) {
        Object value =
            parser.currentToken() == JsonToken.VALUE_NULL
                ? null
                : switch (column) {
                  case 0, 1, 2 -> (Object) parser.getLongValue();
                  case 4 -> parser.getIntValue();
                  case 5 -> parser.getDecimalValue().setScale(2, RoundingMode.UNNECESSARY);
                  case 8, 9 -> micros(parser.getText());
                  default -> parser.getText();
                };
        row.set(column, value);
      }
    }
  }

  private static long micros(String time) {
    long micros =
        LocalDateTime.of(
                number(time, 0, 4),
                number(time, 5, 7),
                number(time, 8, 10),
                number(time, 11, 13),
                number(time, 14, 16),
                number(time, 17, 19))
            .toEpochSecond(ZoneOffset.UTC);
    for (int at = 20; at < 26; at++) {
      micros =
          micros * 10
              + (at < time.length() && time.charAt(at) != 'Z' ? number(time, at, at + 1) : 0);
    }
    return micros;
  }

  private static int number(String text, int from, int to) {
    return Integer.parseInt(text, from, to, 10);
  }
}
