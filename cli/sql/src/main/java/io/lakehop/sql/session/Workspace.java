package io.lakehop.sql.session;

import io.lakehop.model.process.Quietly;
import io.lakehop.sql.check.SqlEnvironments;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.SqlDialect;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.bridge.java.internal.StreamTableEnvironmentImpl;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.delegation.Executor;
import org.apache.flink.table.factories.PlannerFactoryUtil;
import org.apache.flink.table.module.ModuleManager;
import org.apache.flink.table.operations.ddl.CreateCatalogOperation;
import org.apache.flink.table.resource.ResourceManager;
import org.apache.flink.util.FlinkUserCodeClassLoaders;
import org.apache.flink.util.MutableURLClassLoader;

/**
 * What a session's statements have defined: catalogs, temporary tables, functions, modules and
 * jars. Flink fixes many options when it makes an environment, so each statement gets a new one
 * around these.
 */
final class Workspace implements AutoCloseable {
  /** Flink's own catalog and its database, whose tables last for the session. */
  static final String FLINKS_CATALOG = "default_catalog";

  static final String FLINKS_DATABASE = "default_database";

  private final TableConfig options = TableConfig.getDefault();
  private final ModuleManager modules = new ModuleManager();
  private final ReadyCatalogs ready;
  private final MutableURLClassLoader loader;
  private final ResourceManager jars;
  private final CatalogManager catalogs;
  private final FunctionCatalog functions;

  Workspace(Map<String, Supplier<Catalog>> readyCatalogs) {
    Configuration loading = new Configuration().set(CoreOptions.CHECK_LEAKED_CLASSLOADER, false);
    this.ready = new ReadyCatalogs(readyCatalogs, options);
    this.loader =
        FlinkUserCodeClassLoaders.create(new URL[0], getClass().getClassLoader(), loading);
    this.jars = new ResourceManager(loading, loader);
    this.catalogs =
        CatalogManager.newBuilder()
            .classLoader(loader)
            .config(options)
            .defaultCatalog(
                FLINKS_CATALOG, new GenericInMemoryCatalog(FLINKS_CATALOG, FLINKS_DATABASE))
            .catalogStoreHolder(ready.store(loader))
            .build();
    this.functions = new FunctionCatalog(options, jars, catalogs, modules);
  }

  CatalogManager catalogs() {
    return catalogs;
  }

  /** Whether the catalog of this name is one of the config's. */
  boolean isReady(String catalog) {
    return ready.has(catalog);
  }

  /** An environment with the job's options, which replaces the one before it. */
  TableEnvironmentInternal environment(
      StreamExecutionEnvironment job, Configuration given, Executor executor) {
    Configuration all = options.getConfiguration();
    List.copyOf(all.keySet()).forEach(all::removeKey);
    all.addAll(given);
    // The environment keeps its first parser for computed columns and views, which only Flink's own
    // can read.
    options.setSqlDialect(SqlDialect.DEFAULT);
    TableEnvironmentInternal sql =
        new StreamTableEnvironmentImpl(
            catalogs,
            modules,
            jars,
            functions,
            options,
            job,
            PlannerFactoryUtil.createPlanner(
                executor, options, loader, modules, catalogs, functions),
            executor,
            given.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.STREAMING);
    all.addAll(given);
    if (options.getSqlDialect() == SqlDialect.HIVE) {
      SqlEnvironments.removeFunctions(sql);
    } else {
      SqlEnvironments.addChecks(sql);
    }
    return sql;
  }

  /**
   * Frees the name of a ready catalog for a script that was written without it, and defines its
   * own.
   */
  void makeRoomFor(CreateCatalogOperation create) {
    String name = create.getCatalogName();
    if (ready.has(name) && !create.isIgnoreIfExists()) {
      if (name.equals(catalogs.getCurrentCatalog())) {
        catalogs.setCurrentCatalog(FLINKS_CATALOG);
      }
      catalogs.unregisterCatalog(name, true);
      ready.forget(name);
    }
  }

  @Override
  public void close() {
    Quietly.close(catalogs, jars);
  }
}
