package io.lakehop.sql.topic;

import io.lakehop.flink.Jobs;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.sql.check.SqlErrors;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * A MySQL table's schema versions for a running query, which looks the newer ones up as their
 * records come.
 */
final class TopicSchemas implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Config config;
  private final TableName table;
  private TableSchema[] versions;

  TopicSchemas(Config config, TopicTable table) {
    this.config = config;
    this.table = table.name();
    this.versions = table.versions().toArray(TableSchema[]::new);
  }

  /**
   * All versions up to the given one, oldest first. Throws for a record that Lakehop did not write.
   */
  List<TableSchema> upTo(int version, ConsumerRecord<?, ?> record) {
    if (version > versions[versions.length - 1].version()) {
      try (ControlLog log = ControlLog.read(new KafkaClients(config))) {
        versions = log.schemas(table).toArray(TableSchema[]::new);
      }
    }
    if (Stream.of(versions).noneMatch(each -> each.version() == version)) {
      throw unreadable(record, "Lakehop did not write it");
    }
    return Stream.of(versions).filter(each -> each.version() <= version).toList();
  }

  /** The failure at a record. It does not quote the record, which may hold anything. */
  static RuntimeException unreadable(ConsumerRecord<?, ?> record, String reason) {
    return Jobs.failure(
        SqlErrors.badQuery(
            "The record at offset %d of topic %s, partition %d, can't be read: %s."
                .formatted(record.offset(), record.topic(), record.partition(), reason)));
  }
}
