package io.lakehop.peer.loop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.UpdateRowsEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer.CompatibilityMode;
import io.lakehop.peer.Task;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends the orders as JSON, with no escaping. Times from the binlog are sent as numbers. */
final class ToKafka {
  private static final List<byte[]> LABELS =
      Stream.of(
              "id",
              "customer_id",
              "product_id",
              "status",
              "quantity",
              "amount",
              "shipping_address",
              "note",
              "created_at",
              "updated_at")
          .map(name -> ((name.equals("id") ? "{\"" : ",\"") + name + "\":").getBytes(UTF_8))
          .toList();
  private static final List<String> STATUSES =
      List.of("", "placed", "paid", "shipped", "delivered", "returned", "cancelled");
  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final int STATUS = 3;
  private static final int ADDRESS = 6;
  private static final int CREATED_AT = 8;

  private final Task task;
  private final String topic;
  private final long rows;

  ToKafka(Task task) {
    this.task = task;
    this.topic = task.get("topic");
    this.rows = Long.parseLong(task.get("rows"));
  }

  void snapshot() throws ExecutionException, InterruptedException {
    int threads = task.parallelism();
    try (Producer<byte[], byte[]> producer = producer()) {
      task.started();
      Loops.sideBySide(
          threads,
          thread -> {
            try (Connection connection =
                    DriverManager.getConnection(
                        "jdbc:mysql://%s:%s/%s?allowPublicKeyRetrieval=true"
                            .formatted(
                                task.get("mysql.host"),
                                task.get("mysql.port"),
                                task.get("database")),
                        task.get("mysql.user"),
                        task.get("mysql.password"));
                Statement statement = connection.createStatement()) {
              statement.execute("SET time_zone = '+00:00'");
              statement.setFetchSize(Integer.MIN_VALUE);
              ResultSet result =
                  statement.executeQuery(
                      "SELECT * FROM orders WHERE id > %s AND id <= %s"
                          .formatted(rows * thread / threads, rows * (thread + 1) / threads));
              ByteArrayOutputStream json = new ByteArrayOutputStream();
              byte[][] cells = new byte[LABELS.size()][];
              while (result.next()) {
                for (int i = 0; i < cells.length; i++) {
                  cells[i] = result.getBytes(i + 1);
                }
                send(producer, cells, json, cells.length);
              }
            }
          });
    }
  }

  void binlog() throws IOException {
    BinaryLogClient client =
        new BinaryLogClient(
            task.get("mysql.host"),
            Integer.parseInt(task.get("mysql.port")),
            task.get("mysql.user"),
            task.get("mysql.password"));
    EventDeserializer decoder = new EventDeserializer();
    decoder.setCompatibilityMode(
        CompatibilityMode.DATE_AND_TIME_AS_LONG, CompatibilityMode.CHAR_AND_BINARY_AS_BYTE_ARRAY);
    client.setEventDeserializer(decoder);
    client.setServerId(Long.parseLong(task.get("server-id")));
    client.setBinlogFilename(task.get("binlog.file"));
    client.setBinlogPosition(Long.parseLong(task.get("binlog.offset")));
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    byte[][] cells = new byte[LABELS.size()][];
    AtomicLong orders = new AtomicLong(-1);
    try (Producer<byte[], byte[]> producer = producer()) {
      client.registerEventListener(
          event -> {
            if (event.getData() instanceof TableMapEventData table
                && table.getDatabase().equals(task.get("database"))) {
              orders.set(table.getTableId());
            } else if (event.getData() instanceof UpdateRowsEventData update
                && update.getTableId() == orders.get()) {
              for (var row : update.getRows()) {
                for (int i = 0; i < cells.length; i++) {
                  Object value =
                      i == STATUS ? STATUSES.get((Integer) row.getValue()[i]) : row.getValue()[i];
                  cells[i] =
                      value == null || value instanceof byte[]
                          ? (byte[]) value
                          : value.toString().getBytes(UTF_8);
                }
                send(producer, cells, json, CREATED_AT);
              }
            }
          });
      task.started();
      client.connect();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The benchmark counts what has arrived.
  private void send(
      Producer<byte[], byte[]> producer,
      byte[][] cells,
      ByteArrayOutputStream json,
      int textUntil) {
    json.reset();
    for (int i = 0; i < cells.length; i++) {
      boolean quoted = cells[i] != null && (i == STATUS || (i >= ADDRESS && i < textUntil));
      json.writeBytes(LABELS.get(i));
      if (quoted) {
        json.write('"');
      }
      json.writeBytes(requireNonNullElse(cells[i], NULL));
      if (quoted) {
        json.write('"');
      }
    }
    json.write('}');
    producer.send(new ProducerRecord<>(topic, cells[0], json.toByteArray()));
  }

  private Producer<byte[], byte[]> producer() {
    return new KafkaProducer<>(
        new HashMap<>(task.kafka("", Task.PRODUCER)),
        new ByteArraySerializer(),
        new ByteArraySerializer());
  }
}
