package io.lakehop.sql.session;

import static java.util.Objects.requireNonNull;

import io.lakehop.sql.check.SqlErrors;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogDescriptor;
import org.apache.flink.table.catalog.CatalogStoreHolder;
import org.apache.flink.table.catalog.GenericInMemoryCatalogStore;
import org.apache.flink.table.factories.CatalogFactory;

/**
 * The catalogs that a config gives a session. Flink opens each at its first use, so that a query
 * neither waits for nor needs the servers of the others.
 *
 * <p>Flink hands a catalog's factory nothing but options, so this class poses as the session's
 * options to reach {@link Opener}.
 */
final class ReadyCatalogs implements ReadableConfig {
  private static final String TYPE = "lakehop-session";

  private final Map<String, Supplier<Catalog>> byName;
  private final ReadableConfig options;

  ReadyCatalogs(Map<String, Supplier<Catalog>> byName, ReadableConfig options) {
    this.byName = new HashMap<>(byName);
    this.options = options;
  }

  CatalogStoreHolder store(ClassLoader loader) {
    GenericInMemoryCatalogStore store = new GenericInMemoryCatalogStore();
    store.open();
    byName
        .keySet()
        .forEach(
            name ->
                store.storeCatalog(
                    name, CatalogDescriptor.of(name, Configuration.fromMap(Map.of("type", TYPE)))));
    return CatalogStoreHolder.newBuilder()
        .catalogStore(store)
        .config(this)
        .classloader(loader)
        .build();
  }

  boolean has(String name) {
    return byName.containsKey(name);
  }

  void forget(String name) {
    byName.remove(name);
  }

  @Override
  public <T> T get(ConfigOption<T> option) {
    return options.get(option);
  }

  @Override
  public <T> Optional<T> getOptional(ConfigOption<T> option) {
    return options.getOptional(option);
  }

  @Override
  public Map<String, String> toMap() {
    return options.toMap();
  }

  /** The factory, which Flink finds through the service loader. */
  public static final class Opener implements CatalogFactory {
    @Override
    public String factoryIdentifier() {
      return TYPE;
    }

    @Override
    public Catalog createCatalog(Context context) {
      if (context.getConfiguration() instanceof ReadyCatalogs ready
          && ready.has(context.getName())) {
        return requireNonNull(ready.byName.get(context.getName())).get();
      }
      throw SqlErrors.badQuery(
          "For a catalog of another config, write 'type' = 'lakehop' and 'config' = 'FILE'.");
    }
  }
}
