package io.lakehop.sql.session;

import io.lakehop.flink.local.LocalFlink;
import io.lakehop.model.config.Config;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;

/**
 * A session's Flink options: what the config and the command line give, and what {@code SET} has
 * changed.
 */
final class SessionOptions {
  private static final String TEXT = "(?:'((?:[^']|'')*+)'|([^\\s=']++))";
  private static final Pattern SET =
      Pattern.compile("(?i)SET\\s*+" + TEXT + "\\s*+=\\s*+(?:'((?:[^']|'')*+)'|([^'\\r\\n]++))");
  private static final Pattern RESET = Pattern.compile("(?i)RESET\\s*+" + TEXT);
  private static final String MODE = ExecutionOptions.RUNTIME_MODE.key();

  private static final String SYNC = "table.dml-sync";

  private final Map<String, String> given;
  private final SortedMap<String, String> set;

  private SessionOptions(Map<String, String> given, SortedMap<String, String> set) {
    this.given = given;
    this.set = set;
  }

  static SessionOptions of(Config config, boolean streaming) {
    String parallelism = Integer.toString(LocalFlink.parallelism(config));
    Map<String, String> given = new HashMap<>();
    given.put("table.local-time-zone", "UTC");
    given.put("parallelism.default", parallelism);
    given.put("table.exec.iceberg.infer-source-parallelism.max", parallelism);
    given.put("table.exec.hive.infer-source-parallelism.max", parallelism);
    // Flink's own parquet reader shifts the times that Hive has written in any zone but UTC.
    given.put("table.exec.hive.fallback-mapred-reader", "true");
    // A result's row must fit in one batch, and Flink's 2 MB are less than a row may have.
    given.put("collect-sink.batch-size.max", "72 mb");
    given.putAll(config.flink().reveal());
    if (streaming) {
      given.put(MODE, "streaming");
    }
    return new SessionOptions(given, new TreeMap<>());
  }

  /**
   * Whether the statement sets or shows a variable of the Hive dialect, which Flink keeps itself.
   */
  static boolean isHives(Script.Statement statement) {
    return statement.words().matches("SET (HIVEVAR|HIVECONF|SYSTEM|ENV|METACONF) : .*");
  }

  /** The options after a {@code SET} of one key, or a {@code RESET}. */
  SessionOptions after(Script.Statement statement) {
    SortedMap<String, String> changed = new TreeMap<>(set);
    Matcher one = SET.matcher(statement.text());
    Matcher reset = RESET.matcher(statement.text());
    if (statement.words().equals("RESET")) {
      changed.clear();
    } else if (one.matches()) {
      changed.put(text(one, 1), text(one, 3));
    } else if (reset.matches()) {
      changed.remove(text(reset, 1));
    } else {
      throw new IllegalArgumentException("Write SET 'key' = 'value', or RESET 'key'.");
    }
    return new SessionOptions(given, changed);
  }

  private static String text(Matcher statement, int group) {
    return statement.group(group) == null
        ? statement.group(group + 1)
        : statement.group(group).replace("''", "'");
  }

  SortedMap<String, String> changed() {
    return Collections.unmodifiableSortedMap(set);
  }

  /**
   * Whether the user has chosen batch or streaming mode. If not, each statement runs in the mode
   * that its tables need.
   */
  boolean hasMode() {
    return given.containsKey(MODE) || set.containsKey(MODE);
  }

  /** All options, with this mode unless the user has chosen one. */
  Configuration toFlink(RuntimeExecutionMode mode) {
    Configuration all = Configuration.fromMap(given);
    all.setString(MODE, given.getOrDefault(MODE, mode.name()));
    set.forEach(all::setString);
    // Flink would wait within the statement, where Ctrl-C can't stop the job cleanly.
    all.removeKey(SYNC);
    return all;
  }

  /** Whether a script waits at each streaming write, in place of going on beside it. */
  boolean waitsForWrites() {
    return Boolean.parseBoolean(set.getOrDefault(SYNC, given.get(SYNC)));
  }
}
