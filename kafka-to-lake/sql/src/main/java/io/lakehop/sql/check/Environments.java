package io.lakehop.sql.check;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.EnumUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.AbstractCatalog;

/** Makes the Flink SQL that derived tables and {@code lakehop sql} share. */
public final class Environments {
  private Environments() {}

  /** It has the job's mode and options. The first catalog is the current one. */
  @SuppressWarnings("deprecation") // Its successor takes only what a factory can make from text.
  public static StreamTableEnvironment of(
      StreamExecutionEnvironment job, List<? extends AbstractCatalog> catalogs) {
    // The planner looks for some options only among its own.
    Configuration options =
        Configuration.fromMap(tableOptions(job))
            .set(
                ExecutionOptions.RUNTIME_MODE,
                job.getConfiguration().get(ExecutionOptions.RUNTIME_MODE));
    StreamTableEnvironment sql =
        StreamTableEnvironment.create(
            job,
            EnvironmentSettings.newInstance()
                .withConfiguration(options)
                .withClassLoader(Environments.class.getClassLoader())
                .build());
    ExactSum.register(sql);
    Rounding.register(sql);
    Fitting.register(sql);
    Guard.register(sql);
    Folding.register(sql);
    catalogs.forEach(catalog -> sql.registerCatalog(catalog.getName(), catalog));
    sql.useCatalog(catalogs.get(0).getName());
    return sql;
  }

  /** Whether answers rely on the function of that name. */
  static boolean isOwnFunction(String name) {
    String upper = name.toUpperCase(Locale.ROOT);
    return List.of("ROUND", "TRUNCATE", Fitting.NAME, Guard.NAME).contains(upper)
        || EnumUtils.isValidEnum(ExactSum.Kind.class, upper.replace(ExactSum.SUFFIX, ""));
  }

  /** In the order of their keys. */
  public static Map<String, String> tableOptions(StreamExecutionEnvironment job) {
    Map<String, String> options = new TreeMap<>(job.getConfiguration().toMap());
    options.keySet().removeIf(key -> !key.startsWith("table."));
    return options;
  }
}
