package io.lakehop.lake.catalog;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.TableOptions;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;

/** Makes a table's Iceberg table ready to take its feed. It never touches one that is not ours. */
public final class Provisioner {
  private static final String OWNER = "lakehop.owner";
  private static final String PARTITION_BY = "lakehop.partition-by";
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "format-version", "2",
          "write.metadata.delete-after-commit.enabled", "true",
          "write.metadata.previous-versions-max", "20");

  private final Config config;
  private final Lake lake;

  public Provisioner(Config config, Lake lake) {
    this.config = config;
    this.lake = lake;
  }

  /**
   * Finds the lake table, if there is one.
   *
   * @throws TableProblem if we may not write to it
   */
  public Optional<Table> findOwn(TableName source) {
    Optional<Table> found = lake.find(source);
    if (found.isPresent()) {
      String owner = found.get().properties().get(OWNER);
      if (!owner(source).equals(owner)) {
        throw new TableProblem(
            "Lake table %s %s. Drop it, or give this table another `name` or `database` in the config, and restart."
                .formatted(
                    lake.identifier(source),
                    owner == null ? "was not created by Lakehop" : "belongs to " + owner));
      }
      if (TableUtil.formatVersion(found.get()) != 2) {
        throw new TableProblem(
            "Lake table %s is no longer in Iceberg format 2, which Lakehop writes. Drop it and restart, and it is rebuilt from Kafka."
                .formatted(lake.identifier(source)));
      }
    }
    return found;
  }

  /**
   * Creates the table, or empties one whose rows are not of this feed, or brings it up to the
   * config.
   */
  public Table prepare(TableSchema schema, Feed feed) {
    TableName source = schema.table();
    TableOptions options = config.optionsFor(source);
    Layout layout = Layout.of(schema, options);
    Map<String, String> properties = new HashMap<>(options.icebergProperties());
    properties.put(OWNER, owner(source));
    properties.put(StoredOffsets.GENERATION, feed.generation());
    properties.put(
        PARTITION_BY, Objects.requireNonNullElse(options.partitionBy(), List.of()).toString());

    Table table = findOwn(source).orElse(null);
    if (table != null && StoredOffsets.read(table, feed).isPresent()) {
      Layout.checkColumns(table.schema(), schema);
      properties.remove("format-version");
      reconfigure(table, layout, properties);
      return table;
    }
    TableIdentifier identifier = lake.identifier(source);
    Catalog.TableBuilder builder =
        lake.catalog().buildTable(identifier, layout.schema()).withPartitionSpec(layout.spec());
    if (table == null) {
      if (lake.catalog() instanceof SupportsNamespaces databases
          && !databases.namespaceExists(identifier.namespace())) {
        databases.createNamespace(identifier.namespace());
      }
      DEFAULTS.forEach(properties::putIfAbsent);
      return builder.withProperties(properties).create();
    }
    Snapshot last = table.currentSnapshot();
    if (last != null) {
      String tag = "before-rebuild-" + last.sequenceNumber();
      if (!table.refs().containsKey(tag)) {
        table.manageSnapshots().createTag(tag, last.snapshotId()).commit();
      }
    }
    builder.withProperties(properties).replaceTransaction().commitTransaction();
    return lake.load(source);
  }

  /** A new partitioning applies to rows written from now on. */
  private static void reconfigure(Table table, Layout layout, Map<String, String> wanted) {
    if (table.properties().entrySet().containsAll(wanted.entrySet())) {
      return;
    }
    Transaction transaction = table.newTransaction();
    if (!Objects.equals(wanted.get(PARTITION_BY), table.properties().get(PARTITION_BY))) {
      UpdatePartitionSpec update = transaction.updateSpec();
      table.spec().fields().forEach(field -> update.removeField(field.name()));
      PartitionSpec spec = layout.spec();
      spec.fields()
          .forEach(
              field ->
                  update.addField(
                      Expressions.transform(
                          layout.schema().findColumnName(field.sourceId()), field.transform())));
      update.commit();
    }
    UpdateProperties update = transaction.updateProperties();
    wanted.forEach(update::set);
    update.commit();
    transaction.commitTransaction();
  }

  private String owner(TableName source) {
    return "pipeline " + config.name() + ", table " + source.quoted();
  }
}
