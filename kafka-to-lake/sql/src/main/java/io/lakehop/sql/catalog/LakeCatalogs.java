package io.lakehop.sql.catalog;

import static java.util.Objects.requireNonNull;

import io.lakehop.flink.SqlSupport;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.process.JdbcDrivers;
import io.lakehop.sql.changelog.SourceFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.catalog.AbstractCatalog;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.util.TemporaryClassLoaderContext;

/**
 * Makes the catalog of one of a config's stores, for {@code CREATE CATALOG} in any Flink SQL
 * client.
 */
public final class LakeCatalogs implements CatalogFactory {
  private static final ClassLoader OURS = LakeCatalogs.class.getClassLoader();
  private static final ConfigOption<String> CONFIG =
      ConfigOptions.key("config").stringType().noDefaultValue();
  private static final ConfigOption<Store> TARGET =
      ConfigOptions.key("target").enumType(Store.class).noDefaultValue();

  private static AbstractCatalog of(String name, Config config, Store store) {
    Lake lake = Lakes.open(config);
    return store == Store.HIVE
        ? new HiveSqlCatalog(name, config, lake)
        : new IcebergSqlCatalog(name, config, lake, new StatementWatch(), null);
  }

  @Override
  @SuppressWarnings("try")
  public Catalog createCatalog(Context context) {
    SqlSupport.require("The lakehop catalog needs", "sql");
    FactoryUtil.CatalogFactoryHelper helper = FactoryUtil.createCatalogFactoryHelper(this, context);
    helper.validate();
    Config config = ConfigReader.read(Path.of(helper.getOptions().get(CONFIG)), ConfigPart.LAKE);
    List<Store> stores = config.requireLake().stores();
    Store store = helper.getOptions().getOptional(TARGET).orElse(stores.get(0));
    if (!stores.contains(store)) {
      throw LakehopException.usage(
          "The config has no lake." + store.key() + ". Name the other target.");
    }
    JdbcDrivers.register();
    try (TemporaryClassLoaderContext ignored = TemporaryClassLoaderContext.of(OURS)) {
      return (Catalog) inOurLoader(of(context.getName(), config, store), Catalog.class);
    }
  }

  /**
   * Sets the context class loader around each call. Hadoop looks for our classes there, and the
   * threads of Flink's SQL client don't have our jar in theirs.
   */
  @SuppressWarnings("try")
  private static Object inOurLoader(Object inner, Class<?>... interfaces) {
    return Proxy.newProxyInstance(
        OURS,
        interfaces,
        (proxy, method, arguments) -> {
          try (TemporaryClassLoaderContext ignored = TemporaryClassLoaderContext.of(OURS)) {
            Object result = method.invoke(inner, arguments);
            return result instanceof Optional<?> found
                    && found.orElse(null) instanceof Factory factory
                ? Optional.of(
                    inOurLoader(
                        factory, DynamicTableSourceFactory.class, DynamicTableSinkFactory.class))
                : result;
          } catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
          }
        });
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
