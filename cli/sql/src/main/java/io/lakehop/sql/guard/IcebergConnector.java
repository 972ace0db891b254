package io.lakehop.sql.guard;

import io.lakehop.sql.check.SqlErrors;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.iceberg.flink.FlinkCatalogFactory;

/**
 * Finds the table that the options of Iceberg's connector point to, by the connector's own rules.
 */
final class IcebergConnector {
  private IcebergConnector() {}

  /** The table's properties. Empty if it does not exist yet. */
  static Optional<Map<String, String>> propertiesOf(
      ObjectIdentifier name, Map<String, String> options) {
    if (options.containsKey("src-catalog")
        || Boolean.parseBoolean(options.get("use-dynamic-iceberg-sink"))) {
      throw SqlErrors.badQuery(
          "With src-catalog, which LIKE copies, or use-dynamic-iceberg-sink, it is unclear which tables would be written. Insert into a table of an Iceberg catalog, or name one with catalog-name, catalog-database and catalog-table.");
    }
    if (!options.containsKey("catalog-name")) {
      // The connector refuses that itself.
      return Optional.empty();
    }
    Catalog catalog = new FlinkCatalogFactory().createCatalog(options.get("catalog-name"), options);
    try {
      return Optional.of(
          catalog
              .getTable(
                  new ObjectPath(
                      options.getOrDefault("catalog-database", name.getDatabaseName()),
                      options.getOrDefault("catalog-table", name.getObjectName())))
              .getOptions());
    } catch (TableNotExistException e) {
      return Optional.empty();
    } finally {
      catalog.close();
    }
  }
}
