package io.lakehop.sql.check;

import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.AbstractCatalog;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;

/** Makes the table environment for derived tables and {@code lakehop sql}. */
public final class SqlEnvironments {
  private SqlEnvironments() {}

  /** The environment has the job's mode and options. The first catalog is the current one. */
  @SuppressWarnings("deprecation") // The replacement takes only catalogs made from options.
  public static StreamTableEnvironment of(
      StreamExecutionEnvironment job, List<? extends AbstractCatalog> catalogs) {
    // The planner reads some options only from the table environment's configuration.
    Configuration options =
        Configuration.fromMap(tableOptions(job))
            .set(
                ExecutionOptions.RUNTIME_MODE,
                job.getConfiguration().get(ExecutionOptions.RUNTIME_MODE));
    ClassLoader ours = SqlEnvironments.class.getClassLoader();
    EnvironmentSettings settings =
        EnvironmentSettings.newInstance().withConfiguration(options).withClassLoader(ours).build();
    StreamTableEnvironment sql = StreamTableEnvironment.create(job, settings);
    functions().forEach(sql::createTemporarySystemFunction);
    ConstantFolding.register(sql);
    catalogs.forEach(catalog -> sql.registerCatalog(catalog.getName(), catalog));
    sql.useCatalog(catalogs.get(0).getName());
    return sql;
  }

  /** The functions that keep answers right. Each hides Flink's own of its name, if there is one. */
  private static Map<String, UserDefinedFunction> functions() {
    Map<String, UserDefinedFunction> functions = new HashMap<>();
    for (ExactSum.Kind kind : ExactSum.Kind.values()) {
      functions.put(kind.name(), new ExactSum(kind, new BigIntType()));
      functions.put(kind + ExactSum.SUFFIX, new ExactSum(kind, new BigIntType()));
    }
    functions.put("ROUND", new Rounding(RoundingMode.HALF_UP, null));
    functions.put("TRUNCATE", new Rounding(RoundingMode.DOWN, null));
    functions.put(NullIfTooLarge.NAME, new NullIfTooLarge(new IntType()));
    functions.put(Guard.NAME, new Guard());
    return functions;
  }

  static boolean isOwnFunction(String name) {
    return functions().containsKey(name.toUpperCase(Locale.ROOT));
  }

  /** The job's {@code table.*} options, sorted by key. */
  public static Map<String, String> tableOptions(StreamExecutionEnvironment job) {
    Map<String, String> options = new TreeMap<>(job.getConfiguration().toMap());
    options.keySet().removeIf(key -> !key.startsWith("table."));
    return options;
  }
}
