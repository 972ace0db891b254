package io.lakehop.lake.catalog;

import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Mode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.Tasks;

/**
 * Makes an Iceberg table or a ledger ready to take its feed. It never touches one that is not ours,
 * and empties only a mirror, whose topic holds all of it.
 */
public final class Provisioner {
  /** The property, in either store, that names who may write to a table. */
  public static final String OWNER = "lakehop.owner";

  /** Changes whenever the table starts empty. */
  public static final String BUILD = "lakehop.build";

  private static final int MOST_RETRIES = 5;
  private static final String MODE = "lakehop.mode";
  private static final String PARTITION_BY = "lakehop.partition-by";
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "format-version", "2",
          "write.metadata.delete-after-commit.enabled", "true",
          "write.metadata.previous-versions-max", "20");

  private final Lake lake;

  public Provisioner(Lake lake) {
    this.lake = lake;
  }

  /**
   * Finds the table, if there is one.
   *
   * @throws TableProblem if we may not write to it
   */
  public Optional<Table> findOwn(Destination wanted) {
    Place place = wanted.place();
    if (place.isHive()) {
      lake.metastore()
          .table(place.database(), place.name())
          .ifPresent(table -> checkOwner(wanted, table.getParameters()));
    }
    Optional<Table> found = lake.find(place);
    if (found.isPresent()) {
      checkOwner(wanted, found.get().properties());
      if (TableUtil.formatVersion(found.get()) != 2) {
        throw new TableProblem(
            "Lake table %s is no longer in Iceberg format 2, which Lakehop writes. Drop it and restart, and it is rebuilt from Kafka."
                .formatted(place));
      }
    } else if (place.isHive() && lake.folder(place).holdsData()) {
      throw new TableProblem(
          "Folder %s holds files that Lakehop has no record of. Move them away, or give the table another `name`, and restart."
              .formatted(place.folder()));
    }
    return found;
  }

  public static void checkOwner(Destination wanted, Map<String, String> properties) {
    String owner = properties.get(OWNER);
    if (!wanted.owner().equals(owner)) {
      throw new TableProblem(
          "Lake table %s %s. Give this table another `name` or `database` in the config, or else %s, and restart."
              .formatted(
                  wanted.place(),
                  owner == null ? "was not created by Lakehop" : "belongs to " + owner,
                  wanted.place().howToDrop()));
    }
  }

  /**
   * Whether the feed goes on from the table's rows. If not, the table has to be emptied.
   *
   * @throws TableProblem if it can't be, or if its columns don't fit
   */
  public static boolean continues(Table table, Destination wanted, Feed feed) {
    Map<String, String> properties = table.properties();
    String obstacle = null;
    if (!wanted.mode().key().equals(properties.get(MODE))) {
      obstacle = "was written as a " + properties.get(MODE);
    } else if (!StoredOffsets.isOfGeneration(table, feed)) {
      obstacle =
          "holds offsets of another topic than %s, or the topic was created again"
              .formatted(feed.topic());
    } else if (StoredOffsets.read(table, feed).isEmpty()) {
      obstacle = "was rolled back past all of Lakehop's commits";
    } else if (wanted.place().isHive()
        && !wanted.partitioning().equals(properties.get(PARTITION_BY))) {
      obstacle =
          "is partitioned by %s, which Hive can't change".formatted(properties.get(PARTITION_BY));
    }
    if (obstacle == null) {
      Layout.missingFields(table.schema(), wanted);
    } else if (!Mode.MIRROR.key().equals(properties.get(MODE)) && table.currentSnapshot() != null) {
      throw new TableProblem(
          "Lake table %s %s. Its rows may be the only copy, so Lakehop leaves it. Give the table another `name` in the config, or else %s, and restart: it is then built from what Kafka has."
              .formatted(wanted.place(), obstacle, wanted.place().howToDrop()));
    }
    return obstacle == null;
  }

  /**
   * Creates the table, or empties one whose rows are not of this feed, or brings it up to the
   * config.
   */
  public Table prepare(Destination wanted, Feed feed) {
    Layout layout = Layout.of(wanted);
    Map<String, String> properties =
        new HashMap<>(wanted.place().isHive() ? Map.of() : wanted.options().icebergProperties());
    properties.put(OWNER, wanted.owner());
    properties.put(MODE, wanted.mode().key());
    properties.put(PARTITION_BY, wanted.partitioning());
    Table table = findOwn(wanted).orElse(null);
    if (table != null && continues(table, wanted, feed)) {
      addColumns(table, wanted);
      properties.remove("format-version");
      reconfigure(table, layout, properties);
      return table;
    }
    properties.putAll(StoredOffsets.startOf(feed));
    properties.put(BUILD, UUID.randomUUID().toString());
    Catalog catalog = lake.catalog(wanted.place());
    TableIdentifier identifier = Lake.identifier(wanted.place());
    Catalog.TableBuilder builder =
        catalog.buildTable(identifier, layout.schema()).withPartitionSpec(layout.spec());
    if (table == null) {
      if (catalog instanceof SupportsNamespaces databases
          && !databases.namespaceExists(identifier.namespace())) {
        databases.createNamespace(identifier.namespace());
      }
      DEFAULTS.forEach(properties::putIfAbsent);
      builder.withProperties(properties).create();
      return lake.load(wanted.place());
    }
    if (wanted.place().isHive()) {
      emptyLedger(table, layout, properties);
      return lake.load(wanted.place());
    }
    Snapshot last = table.currentSnapshot();
    if (last != null) {
      String tag = "before-rebuild-" + last.sequenceNumber();
      if (!table.refs().containsKey(tag)) {
        table.manageSnapshots().createTag(tag, last.snapshotId()).commit();
      }
    }
    builder.withProperties(properties).replaceTransaction().commitTransaction();
    return lake.load(wanted.place());
  }

  /** A replace transaction would put back the properties that it began with, over a publisher's. */
  private static void emptyLedger(Table ledger, Layout layout, Map<String, String> properties) {
    TableOperations operations = ((HasTableOperations) ledger).operations();
    Tasks.foreach(operations)
        .retry(MOST_RETRIES)
        .onlyRetryOn(CommitFailedException.class)
        .run(
            same -> {
              TableMetadata base = operations.refresh();
              operations.commit(
                  base,
                  base.buildReplacement(
                      layout.schema(),
                      layout.spec(),
                      SortOrder.unsorted(),
                      base.location(),
                      properties));
            });
  }

  private static void addColumns(Table table, Destination wanted) {
    List<Types.NestedField> missing = Layout.missingFields(table.schema(), wanted);
    if (!missing.isEmpty()) {
      UpdateSchema update = table.updateSchema();
      missing.forEach(field -> update.addColumn(null, field.name(), field.type()));
      update.commit();
    }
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
      layout
          .spec()
          .fields()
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
}
