package io.lakehop.sql.guard;

import io.lakehop.iceberg.table.Ownership;
import io.lakehop.sql.check.SqlErrors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.hive.HiveCatalog;
import org.apache.flink.table.operations.CompileAndExecutePlanOperation;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.TruncateTableOperation;
import org.apache.flink.table.operations.command.ExecutePlanOperation;
import org.apache.flink.table.operations.ddl.AddPartitionsOperation;
import org.apache.flink.table.operations.ddl.AlterPartitionPropertiesOperation;
import org.apache.flink.table.operations.ddl.AlterTableChangeOperation;
import org.apache.flink.table.operations.ddl.AlterTableOperation;
import org.apache.flink.table.operations.ddl.AnalyzeTableOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.DropDatabaseOperation;
import org.apache.flink.table.operations.ddl.DropTableOperation;
import org.apache.flink.table.planner.delegation.hive.operations.HiveExecutableOperation;
import org.apache.flink.table.planner.delegation.hive.operations.HiveLoadDataOperation;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.flink.FlinkCatalog;

/**
 * Refuses a statement that would change a pipeline's table or topic, whatever catalog, connector or
 * dialect leads there. It goes by the marks that pipelines leave, so it also guards those of other
 * configs.
 */
public final class OwnerGuard {
  private static final String HIVE_LOCATION = "hive.location-uri";

  private static final List<String> ICEBERG_LOCATIONS =
      List.of(
          "location",
          "write.data.path",
          "write.metadata.path",
          "write.folder-storage.path",
          "write.object-storage.path");

  private final CatalogManager catalogs;
  private final KafkaSinks topics;
  private final OwnedFolders folders;
  private final boolean isStreaming;

  /** A guard for one statement. {@code pipeline} is the name in the session's own config. */
  public OwnerGuard(
      CatalogManager catalogs, String pipeline, Configuration hadoop, boolean isStreaming) {
    this.isStreaming = isStreaming;
    this.catalogs = catalogs;
    this.topics = new KafkaSinks(pipeline);
    this.folders = new OwnedFolders(hadoop);
  }

  public void check(Operation operation) {
    if (operation instanceof StatementSetOperation set) {
      set.getOperations().forEach(this::check);
    } else if (operation instanceof SinkModifyOperation insert) {
      checkWrite(
          insert.getContextResolvedTable(), insert.getDynamicOptions(), insert.isOverwrite());
    } else if (operation instanceof TruncateTableOperation truncate) {
      catalogs
          .getTable(truncate.getTableIdentifier())
          .ifPresent(table -> checkWrite(table, Map.of(), true));
    } else if (operation instanceof CreateTableASOperation query) {
      CreateTableOperation create = query.getCreateTableOperation();
      check(create);
      checkStored(create.getTableIdentifier(), false);
      checkConnector(create.getTableIdentifier(), create.getCatalogTable().getOptions(), false);
    } else if (operation instanceof CreateTableOperation create) {
      checkDefinition(create.getCatalogTable().getOptions());
    } else if (operation instanceof AlterTableOperation alter) {
      checkStored(alter.getTableIdentifier(), false);
      newOptions(alter).forEach(this::checkDefinition);
    } else if (operation instanceof AnalyzeTableOperation analyze) {
      checkStored(analyze.getTableIdentifier(), false);
    } else if (operation instanceof DropTableOperation drop && !drop.isTemporary()) {
      checkDrop(drop.getTableIdentifier());
    } else if (operation instanceof DropDatabaseOperation drop) {
      checkDrop(drop);
    } else if (operation instanceof ExecutePlanOperation
        || operation instanceof CompileAndExecutePlanOperation) {
      throw SqlErrors.badQuery(
          "A plan in a file escapes the checks on what it writes. Run the INSERT itself.");
    } else if (operation.getClass().getSimpleName().equals("HiveExecutableOperation")) {
      // By name, so that no other statement loads a class of the Hive connector.
      checkHive((HiveExecutableOperation) operation);
    }
  }

  private void checkHive(HiveExecutableOperation operation) {
    if (operation.getInnerOperation() instanceof HiveLoadDataOperation load) {
      ObjectPath table = load.getTablePath();
      checkStored(
          ObjectIdentifier.of(
              catalogs.getCurrentCatalog(), table.getDatabaseName(), table.getObjectName()),
          load.isOverwrite());
      if (!load.isSrcLocal()) {
        // The files are moved, not copied.
        folders.check(load.getPath().toString(), true);
      }
    }
  }

  private static Stream<Map<String, String>> newOptions(AlterTableOperation alter) {
    if (alter instanceof AlterTableChangeOperation change) {
      return change.getTableChanges().stream()
          .flatMap(
              each ->
                  each instanceof TableChange.SetOption set
                      ? Stream.of(Map.of(set.getKey(), set.getValue()))
                      : Stream.empty());
    }

    if (alter instanceof AlterPartitionPropertiesOperation change) {
      return Stream.of(change.getCatalogPartition().getProperties());
    }
    return alter instanceof AddPartitionsOperation add
        ? add.getCatalogPartitions().stream().map(partition -> partition.getProperties())
        : Stream.empty();
  }

  /** A table must not pass for a pipeline's, or lie among the files of one. */
  private void checkDefinition(Map<String, String> options) {
    if (options.containsKey(Ownership.OWNER)) {
      throw SqlErrors.badQuery(
          "The option %s would make this a pipeline's table. Leave it out, and after LIKE t add (EXCLUDING OPTIONS)."
              .formatted(Ownership.OWNER));
    }
    Optional.ofNullable(options.get(HIVE_LOCATION))
        .ifPresent(folder -> folders.check(folder, true));
    checkIcebergLocations(options);
  }

  private void checkIcebergLocations(Map<String, String> options) {
    ICEBERG_LOCATIONS.stream()
        .map(options::get)
        .filter(Objects::nonNull)
        .forEach(folder -> folders.check(folder, false));
  }

  private void checkWrite(
      ContextResolvedTable table, Map<String, String> hints, boolean overwrites) {
    Map<String, String> options = new HashMap<>(table.getTable().getOptions());
    options.putAll(hints);
    if (table.isPermanent()) {
      checkStored(table.getIdentifier(), overwrites);
      inMetastore(table.getIdentifier())
          .filter(stored -> "hive".equals(options.get("connector")))
          .map(stored -> stored.getSd().getLocation())
          .ifPresent(OwnerGuard::checkNotOnS3);
    }
    boolean isOfIcebergCatalog =
        table.getCatalog().filter(FlinkCatalog.class::isInstance).isPresent();
    if (!isOfIcebergCatalog) {
      checkConnector(table.getIdentifier(), options, overwrites);
    }
    checkIcebergLocations(options);
  }

  /** Checks what a connector's options point to. */
  private void checkConnector(
      ObjectIdentifier name, Map<String, String> options, boolean overwrites) {
    switch (options.getOrDefault("connector", "")) {
      case "kafka", "upsert-kafka" -> topics.check(options, isStreaming);
      case "filesystem" ->
          Optional.ofNullable(options.get("path"))
              .ifPresent(
                  folder -> {
                    checkNotOnS3(folder);
                    folders.check(folder, overwrites);
                  });
      case "hive" ->
          Optional.ofNullable(options.get(HIVE_LOCATION))
              .ifPresent(folder -> folders.check(folder, overwrites));
      case "iceberg" ->
          IcebergConnector.propertiesOf(name, options)
              .ifPresent(properties -> refuseOwned(name, properties));
      default -> {}
    }
  }

  /**
   * Checks a table as its catalog stores it. Lakehop's Iceberg catalog guards its tables itself.
   */
  private void checkStored(ObjectIdentifier name, boolean deletesFolder) {
    Catalog catalog = catalogs.getCatalog(name.getCatalogName()).orElse(null);
    if (catalog instanceof FlinkCatalog) {
      try {
        refuseOwned(name, catalog.getTable(name.toObjectPath()).getOptions());
      } catch (TableNotExistException e) {
        // Flink reports that, where it matters.
      }
    } else {
      inMetastore(name)
          .ifPresent(
              table -> {
                refuseOwned(name, table.getParameters());
                Optional.ofNullable(table.getSd().getLocation())
                    .ifPresent(folder -> folders.check(folder, deletesFolder));
              });
    }
  }

  /** The files of an external table stay when it is dropped. */
  private void checkDrop(ObjectIdentifier name) {
    Optional<Table> external =
        inMetastore(name)
            .filter(
                table ->
                    table.getTableType().equals("EXTERNAL_TABLE")
                        && !Boolean.parseBoolean(
                            table.getParameters().get("external.table.purge")));
    if (external.isPresent()) {
      refuseOwned(name, external.get().getParameters());
    } else {
      checkStored(name, true);
    }
  }

  /** A metastore deletes a database's whole folder, and with CASCADE its tables. */
  private void checkDrop(DropDatabaseOperation drop) {
    if (catalogs.getCatalog(drop.getCatalogName()).orElse(null) instanceof HiveCatalog hive) {
      try {
        for (String table : hive.listTables(drop.getDatabaseName())) {
          checkDrop(ObjectIdentifier.of(drop.getCatalogName(), drop.getDatabaseName(), table));
        }
        folders.check(hive.getHiveDatabase(drop.getDatabaseName()).getLocationUri(), true);
      } catch (DatabaseNotExistException e) {
        // Flink reports that, where it matters.
      }
    }
  }

  private Optional<Table> inMetastore(ObjectIdentifier name) {
    Catalog catalog = catalogs.getCatalog(name.getCatalogName()).orElse(null);
    try {
      return !(catalog instanceof FlinkCatalog) && catalog instanceof HiveCatalog hive
          ? Optional.of(hive.getHiveTable(name.toObjectPath()))
          : Optional.empty();
    } catch (TableNotExistException e) {
      return Optional.empty();
    }
  }

  /** These sinks commit by renaming folders, which Lakehop's file system for S3 does not do. */
  private static void checkNotOnS3(String folder) {
    if (folder.matches("(?is)s3[an]?:.*")) {
      throw SqlErrors.badQuery(
          "The Hive and filesystem connectors can't write to S3 here. Write to an Iceberg table, or run the statement on a Flink with its S3 plugin.");
    }
  }

  private static void refuseOwned(ObjectIdentifier name, Map<String, String> properties) {
    String owner = properties.get(Ownership.OWNER);
    if (owner != null) {
      throw SqlErrors.owned(
          name.asSummaryString(),
          owner,
          "Change its source, or make a copy with CREATE TABLE ... AS SELECT.");
    }
  }
}
