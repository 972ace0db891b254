package io.lakehop.sql.check;

import java.math.RoundingMode;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.AbstractCatalog;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;

/**
 * Makes the table environment of a derived table, and gives any environment the checks that keep
 * answers right.
 */
public final class SqlEnvironments {
  private SqlEnvironments() {}

  /** The environment has the job's mode and options, and the catalog as its current one. */
  @SuppressWarnings("deprecation") // The replacement takes only catalogs made from options.
  public static StreamTableEnvironment of(StreamExecutionEnvironment job, AbstractCatalog catalog) {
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
    addChecks(sql);
    sql.registerCatalog(catalog.getName(), catalog);
    sql.useCatalog(catalog.getName());
    return sql;
  }

  /**
   * Checks the planner's constants, and replaces Flink's functions. A session's environments share
   * their functions.
   */
  public static void addChecks(TableEnvironment sql) {
    removeFunctions(sql);
    functions().forEach(sql::createTemporarySystemFunction);
    ConstantFolding.register(sql);
  }

  /** Brings Flink's own functions back, or those of a module. */
  public static void removeFunctions(TableEnvironment sql) {
    functions().keySet().forEach(sql::dropTemporarySystemFunction);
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
