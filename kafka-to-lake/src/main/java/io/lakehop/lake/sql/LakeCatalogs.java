package io.lakehop.lake.sql;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.ConfigReader;
import io.lakehop.contract.config.Part;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.wire.Store;
import io.lakehop.job.JdbcDrivers;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.changes.SourceFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.catalog.AbstractCatalog;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * Makes the catalogs of a config's targets, for {@code lakehop sql} and for {@code CREATE CATALOG}
 * in any Flink SQL.
 */
public final class LakeCatalogs implements CatalogFactory {
  private static final ConfigOption<String> CONFIG =
      ConfigOptions.key("config").stringType().noDefaultValue();
  private static final ConfigOption<Store> TARGET =
      ConfigOptions.key("target").enumType(Store.class).noDefaultValue();

  public static AbstractCatalog of(String name, Config config, Store store, StatementWatch watch) {
    Lake lake = new Lake(config);
    return store == Store.HIVE
        ? new HiveCatalog(name, config, lake)
        : new IcebergTables(name, config, lake, watch);
  }

  @Override
  public Catalog createCatalog(Context context) {
    FactoryUtil.CatalogFactoryHelper helper = FactoryUtil.createCatalogFactoryHelper(this, context);
    helper.validate();
    Config config = ConfigReader.read(Path.of(helper.getOptions().get(CONFIG)), Part.LAKE);
    List<Store> stores = config.requireLake().stores();
    Store store = helper.getOptions().getOptional(TARGET).orElse(stores.get(0));
    if (!stores.contains(store)) {
      throw LakehopException.usage(
          "The config has no lake." + store.key() + ". Name the other target.");
    }
    JdbcDrivers.register();
    return of(context.getName(), config, store, new StatementWatch());
  }

  @Override
  public String factoryIdentifier() {
    return SourceFactory.NAME;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of(CONFIG);
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of(TARGET);
  }
}
