package io.lakehop.sql.topic;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.position.Feed;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState;
import io.lakehop.sql.catalog.ReadOnlyCatalog;
import io.lakehop.sql.changelog.FlinkRows;
import io.lakehop.sql.changelog.SourceFactory;
import io.lakehop.sql.check.SqlErrors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.Factory;
import org.jspecify.annotations.Nullable;

/**
 * A read-only catalog with the topic of each MySQL table and each stream, under that table's or
 * stream's name.
 */
public final class TopicCatalog extends ReadOnlyCatalog {
  public static final String NAME = "kafka";

  private final Config config;
  private final LongSupplier statement;
  private @Nullable ControlLog log;
  private long readFor;

  /** Flink asks for a table first, and for its source later, when the schema may have changed. */
  private final Map<ObjectPath, TopicTable> described = new HashMap<>();

  /**
   * The config must have its {@code kafka} section. {@code statement} changes with each statement.
   */
  public TopicCatalog(Config config, LongSupplier statement) {
    super(
        NAME,
        "The catalog kafka can only be read. To write to a topic of your own, use CREATE TABLE ... WITH ('connector' = 'kafka').");
    this.config = config;
    this.statement = statement;
  }

  /** The control topic is read once for a statement, so that all of its tables end at one cut. */
  private ControlLog log() {
    if (log == null) {
      log = ControlLog.read(new KafkaClients(config));
    } else if (readFor != statement.getAsLong()) {
      log.refresh();
    }
    readFor = statement.getAsLong();
    return log;
  }

  private Stream<TableName> names() {
    return Stream.concat(
        config.streams().stream().filter(stream -> !stream.isSurveyed()).map(StreamConfig::table),
        log().tables().stream()
            .filter(state -> state.feed() != null && state.phase() != TableState.Phase.RETIRED)
            .map(TableState::table));
  }

  /** A retired table is not listed, but can be read like its lake table. */
  private Optional<TopicTable> find(ObjectPath path) {
    TableName name = new TableName(path.getDatabaseName(), path.getObjectName());
    return config.stream(name)
        .or(() -> log().stream(config, name))
        .map(TopicTable::of)
        .or(
            () -> {
              ControlLog latest = log();
              List<TableState> found =
                  latest.tables().stream()
                      .filter(
                          state ->
                              state.table().on(null).equals(name)
                                  && latest.isActive(state.table().server()))
                      .toList();
              if (found.size() > 1
                  || (found.isEmpty() && config.mergedTables().contains(name.asMerged()))) {
                throw SqlErrors.badQuery(
                    "%s is in several topics, and the catalog kafka reads one at a time. Query its lake table."
                        .formatted(name));
              }
              return found.stream()
                  .findFirst()
                  .flatMap(
                      state ->
                          Optional.ofNullable(state.feed())
                              .map(feed -> TopicTable.of(state.table(), feed, latest)));
            });
  }

  @Override
  public List<String> listDatabases() {
    return names().map(TableName::database).distinct().sorted().toList();
  }

  @Override
  public boolean databaseExists(String name) {
    return name.equals(getDefaultDatabase())
        || listDatabases().contains(name)
        || log().knownTables().stream().anyMatch(table -> table.database().equals(name));
  }

  @Override
  public List<String> listTables(String database) {
    return names()
        .filter(name -> name.database().equals(database))
        .map(TableName::table)
        .distinct()
        .sorted()
        .toList();
  }

  @Override
  public List<String> listViews(String database) {
    return List.of();
  }

  @Override
  public boolean tableExists(ObjectPath path) {
    return find(path).isPresent();
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    TopicTable table = find(path).orElseThrow(() -> new TableNotExistException(NAME, path));
    described.put(path, table);
    return FlinkRows.table(table.fields()).build();
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path, long epochMillis) {
    throw SqlErrors.badQuery(
        "A topic has no snapshots. Ask the Iceberg table for an earlier time.");
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new TableFactory());
  }

  @Override
  public void close() {
    Quietly.close(log);
  }

  private final class TableFactory implements SourceFactory, DynamicTableSinkFactory {
    @Override
    public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
      SourceFactory.checkHints(context, Set.of(), List.of());
      TopicTable table =
          requireNonNull(described.get(context.getObjectIdentifier().toObjectPath()));
      boolean isBounded = !SourceFactory.isStreaming(context);
      Feed feed = table.feed();
      if (feed != null
          && (feed.draft() || (isBounded && table.mode() == Mode.MIRROR && !feed.loaded()))) {
        throw SqlErrors.badQuery(
            "The topic of %s has only a part of its rows until hop 1 has loaded it. See `lakehop status`, and ask again."
                .formatted(table.name()));
      }
      return new TopicSource(config, table, table.fields(), isBounded);
    }

    @Override
    public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
      throw readOnly();
    }
  }
}
