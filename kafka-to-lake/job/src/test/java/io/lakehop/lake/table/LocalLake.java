package io.lakehop.lake.table;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.Store;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.state.SourceSample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Table;

/** A hadoop catalog in a folder, with the one table {@code db.t}. */
public record LocalLake(Config config, Lake lake) implements AutoCloseable {
  public static final TableName TABLE = new TableName("db", "t");

  public static LocalLake in(Path folder, String moreConfig) throws IOException {
    String yaml = "name: test\nlake: {iceberg: {catalog: {type: hadoop, warehouse: .}}}\n";
    Config config =
        ConfigReader.read(
            Files.writeString(folder.resolve("lakehop.yaml"), yaml + moreConfig), ConfigPart.LAKE);
    return new LocalLake(config, Lakes.open(config));
  }

  /** A mirror with the key {@code id}, whose second schema version has added {@code note}. */
  public static SourceTopic mirror(String generation, ValueType.Kind key) {
    List<Column> columns = new ArrayList<>();
    AddedColumns.add(columns, "id", key);
    AddedColumns.add(columns, "n", ValueType.Kind.INT);
    TableSchema first = new TableSchema(TABLE, 1, List.copyOf(columns), List.of("id"), 0);
    AddedColumns.add(columns, "note", ValueType.Kind.STRING);
    Feed feed =
        new Feed(
            "topic",
            "id",
            generation,
            Mode.MIRROR,
            2,
            List.of(0L),
            List.of(0L),
            false,
            true,
            null,
            0,
            null);
    return new SourceTopic.Captured(List.of(first, first.with(2, columns)), feed);
  }

  /** The config's first stream. */
  public SourceTopic stream() {
    return SourceTopic.Events.of(
        config.streams().get(0), new TopicRange("topic", "id", List.of(0L), List.of(0L)));
  }

  public TargetTable target(SourceTopic source) {
    return TargetTable.of(config, lake, source, Store.ICEBERG, SourceSample.NONE);
  }

  public Table create(Destination destination, Feed feed) {
    return new TableProvisioner(lake).prepare(destination, feed);
  }

  @Override
  public void close() {
    lake.close();
  }
}
