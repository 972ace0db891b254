package io.lakehop.lake.catalog;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.Causes;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.TableName;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** The configured Iceberg catalog, and where each MySQL table goes in it. */
public final class Lake implements AutoCloseable {
  private static final Pattern UNFIT_FOR_A_FOLDER =
      Pattern.compile("|\\.\\.?|.*[/\\\\:\\p{Cntrl}].*", Pattern.DOTALL);

  private final Config config;
  private final Catalog catalog;

  public Lake(Config config) {
    this.config = config;
    Configuration hadoop = new Configuration();
    hadoop.set("fs.file.impl", LocalDisk.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    try {
      this.catalog =
          CatalogUtil.buildIcebergCatalog("lake", config.requireLake().catalog().reveal(), hadoop);
    } catch (RuntimeException e) {
      // A URI can hold a password, so neither it nor the cause is passed on.
      String uri = config.requireLake().catalog().reveal().getOrDefault("uri", "its URI");
      throw LakehopException.setup(
          "Can't open the Iceberg catalog (%s). Check lake.iceberg.catalog."
              .formatted(Causes.summary(e).replace(uri, "its URI")));
    }
  }

  /** Throws if the warehouse is a local folder that could not be written to. Changes nothing. */
  public void checkWritable() {
    String warehouse = config.requireLake().catalog().reveal().getOrDefault("warehouse", "");
    if (!warehouse.startsWith("file:")) {
      return;
    }
    Path folder = Path.of(new org.apache.hadoop.fs.Path(warehouse).toUri().getPath());
    while (!Files.exists(folder) && folder.getParent() != null) {
      folder = folder.getParent();
    }
    if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
      throw LakehopException.setup(
          "Can't write the warehouse: %s is not a writable folder. Mend that, or change lake.iceberg.catalog.warehouse."
              .formatted(folder));
    }
  }

  Catalog catalog() {
    return catalog;
  }

  /**
   * The table's name in the lake.
   *
   * @throws TableProblem if it would lead out of the table's own folder
   */
  public TableIdentifier identifier(TableName table) {
    String database = config.requireLake().database().replace("{db}", table.database());
    String name = table.table();
    String configured = config.optionsFor(table).name();
    if (configured != null) {
      int dot = configured.indexOf('.');
      database = dot < 0 ? database : configured.substring(0, dot);
      name = configured.substring(dot + 1);
    }
    if (UNFIT_FOR_A_FOLDER.matcher(database).matches()
        || UNFIT_FOR_A_FOLDER.matcher(name).matches()) {
      throw new TableProblem(
          "%s.%s can't name a folder in the lake. Give the table another name under `tables`, with `name: database.table`, and restart."
              .formatted(database, name));
    }
    return TableIdentifier.of(database, name);
  }

  public Optional<Table> find(TableName table) {
    try {
      return Optional.of(load(table));
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  public Table load(TableName table) {
    return catalog.loadTable(identifier(table));
  }

  @Override
  public void close() {
    try {
      if (catalog instanceof Closeable closeable) {
        closeable.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
