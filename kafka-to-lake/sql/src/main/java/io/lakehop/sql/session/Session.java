package io.lakehop.sql.session;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.flink.local.LocalFlink;
import io.lakehop.model.config.Config;
import io.lakehop.model.process.StopSignal;
import io.lakehop.model.text.Output;
import io.lakehop.sql.catalog.LakeCatalogs;
import io.lakehop.sql.catalog.StatementWatch;
import io.lakehop.sql.check.PlanRepairs;
import io.lakehop.sql.check.SqlEnvironments;
import io.lakehop.sql.check.SqlErrors;
import io.lakehop.sql.check.StatementCheck;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.AbstractCatalog;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;

/** Runs Flink SQL statements one after another, with the config's stores as catalogs. */
public final class Session implements AutoCloseable {
  private static final String TEXT = "(?:'((?:[^']|'')*+)'|([^\\s=']++))";
  private static final Pattern SET = Pattern.compile("(?i)SET\\s*+" + TEXT + "\\s*+=\\s*+" + TEXT);
  private static final Pattern RESET = Pattern.compile("(?i)RESET\\s*+" + TEXT);
  private static final Pattern OF_THE_SESSION =
      Pattern.compile("(USE|LOAD|UNLOAD|(CREATE|DROP|ALTER) (TEMPORARY|CATALOG)) .*");

  private static final Pattern TIME_TRAVEL =
      Pattern.compile("(?i)(?:`([^`]++)`|(?<![\\w$])([\\w$]++)|\\))\\s*+FOR\\s++SYSTEM_TIME");

  private static final Pattern NO_PLAIN_TIME =
      Pattern.compile("FOR SYSTEM_TIME (?!AS OF TIMESTAMP \\?(?! [-+]))");

  private final StatementWatch watch = new StatementWatch();
  private final LocalFlink cluster;
  private final Printer printer;
  private final List<AbstractCatalog> catalogs;
  private final Map<String, String> given = new HashMap<>();
  private final Map<String, String> set = new TreeMap<>();
  private final List<String> definitions = new ArrayList<>();
  private @Nullable TableEnvironment sql;

  public interface Printer {
    /**
     * Prints rows as they come, and returns false if the output was closed.
     *
     * @param changes whether each row is a change of a streaming result
     */
    boolean print(List<String> columns, boolean changes, Iterator<Row> rows);

    /** Whether the output is for people, who get a plan or a definition as plain text. */
    boolean isForPeople();
  }

  public Session(Config config, LocalFlink cluster, boolean streaming, Printer printer) {
    this.cluster = cluster;
    this.printer = printer;
    String parallelism = Integer.toString(LocalFlink.parallelism(config));
    given.put("table.local-time-zone", "UTC");
    given.put("parallelism.default", parallelism);
    given.put("table.exec.iceberg.infer-source-parallelism.max", parallelism);
    given.putAll(config.flink().reveal());
    given.put(ExecutionOptions.RUNTIME_MODE.key(), streaming ? "streaming" : "batch");
    this.catalogs =
        config.requireLake().stores().stream()
            .map(store -> LakeCatalogs.of(store.key(), config, store, watch))
            .toList();
  }

  /** Flink fixes many options when it makes an environment, so each SET needs a new one. */
  private TableEnvironment environment() {
    if (sql == null) {
      Map<String, String> all = new HashMap<>(given);
      all.putAll(set);
      TableEnvironment fresh =
          SqlEnvironments.of(
              cluster.environment(Configuration.fromMap(all), PlanRepairs::of), catalogs);
      for (String definition : definitions) {
        watch.begin();
        fresh.executeSql(definition);
      }
      sql = fresh;
    }
    return sql;
  }

  /** Runs a statement and prints its result. False if Ctrl-C or a closed output stopped it. */
  public boolean run(Script.Statement statement) throws Exception {
    if (statement.words().matches("(RE)?SET\\b.*")) {
      configure(statement);
      return true;
    }
    if (statement.words().matches("(CREATE OR )?REPLACE TABLE\\b.*")) {
      throw new IllegalArgumentException(
          "Flink would drop the table before it runs the query, whose rows may never come. Use INSERT OVERWRITE, or DROP TABLE and CREATE TABLE.");
    }
    TableEnvironment flink = environment();
    checkTimeTravel(flink, statement);
    watch.begin();
    boolean succeeded = false;
    try {
      succeeded = execute(flink, statement);
      return succeeded;
    } finally {
      if (!succeeded) {
        watch.failed();
      }
    }
  }

  /** Plans the statement once beforehand, so that nothing is written from rows of a wrong time. */
  private void checkTimeTravel(TableEnvironment flink, Script.Statement statement) {
    if (statement.words().contains("FOR SYSTEM_TIME")) {
      if (NO_PLAIN_TIME.matcher(statement.words()).find()) {
        throw new IllegalArgumentException(
            "Flink follows FOR SYSTEM_TIME only to a time that is written out, as in AS OF TIMESTAMP '2025-01-06 12:00:00'.");
      }
      watch.begin();
      ((TableEnvironmentInternal) flink).getParser().parse(statement.text());
      for (Matcher name = TIME_TRAVEL.matcher(statement.text()); name.find(); ) {
        watch.checkTravelled(
            requireNonNullElse(name.group(1), requireNonNullElse(name.group(2), "a subquery")));
      }
    }
  }

  private boolean execute(TableEnvironment flink, Script.Statement statement) throws Exception {
    String text = StatementCheck.of(flink, statement.text());
    TableResult result = flink.executeSql(text);
    if (OF_THE_SESSION.matcher(statement.words()).matches()) {
      definitions.add(text);
    }
    if (result.getResultKind() == ResultKind.SUCCESS) {
      return true;
    }
    try (StopSignal stop = new StopSignal("Cancelling the query.")) {
      Thread canceller = new Thread(() -> cancelOn(stop, result));
      canceller.start();
      CloseableIterator<Row> rows = result.collect();
      try {
        return deliver(statement, result, rows) && !stop.wasGiven();
      } catch (RuntimeException | ExecutionException e) {
        if (stop.wasGiven()) {
          return false;
        }
        throw e;
      } finally {
        canceller.interrupt();
        rows.close();
      }
    }
  }

  private boolean deliver(Script.Statement statement, TableResult result, Iterator<Row> rows)
      throws InterruptedException, ExecutionException {
    boolean hasJob = result.getJobClient().isPresent();
    if (hasJob && statement.words().matches("(INSERT|EXECUTE|CREATE|COMPILE)\\b.*")) {
      result.await();
      watch.hasWritten();
      String tables = String.join(", ", result.getResolvedSchema().getColumnNames());
      System.err.println("Written to " + Output.printable(tables) + ".");
      return true;
    }
    if (!hasJob
        && printer.isForPeople()
        && statement.words().matches("(EXPLAIN|SHOW CREATE)\\b.*")) {
      String.valueOf(rows.next().getField(0))
          .lines()
          .map(Output::printable)
          .forEach(System.out::println);
      return true;
    }
    boolean changes = hasJob && isStreaming();
    return printer.print(result.getResolvedSchema().getColumnNames(), changes, rows);
  }

  public boolean isStreaming() {
    return environment().getConfig().get(ExecutionOptions.RUNTIME_MODE)
        == RuntimeExecutionMode.STREAMING;
  }

  private static void cancelOn(StopSignal stop, TableResult result) {
    try {
      stop.await();
      result.getJobClient().ifPresent(job -> job.cancel().join());
    } catch (InterruptedException ended) {
      Thread.currentThread().interrupt();
    }
  }

  private void configure(Script.Statement statement) {
    Map<String, String> before = Map.copyOf(set);
    Matcher one = SET.matcher(statement.text());
    Matcher reset = RESET.matcher(statement.text());
    if (statement.words().equals("SET")) {
      printer.print(
          List.of("key", "value"),
          false,
          set.entrySet().stream()
              .map(option -> Row.of(option.getKey(), option.getValue()))
              .iterator());
    } else if (statement.words().equals("RESET")) {
      set.clear();
    } else if (one.matches()) {
      set.put(text(one, 1), text(one, 3));
    } else if (reset.matches()) {
      set.remove(text(reset, 1));
    } else {
      throw new IllegalArgumentException("Write SET 'key' = 'value', or RESET 'key'.");
    }
    TableEnvironment last = sql;
    sql = null;
    try {
      environment();
    } catch (RuntimeException e) {
      set.clear();
      set.putAll(before);
      sql = last;
      throw e;
    }
  }

  private static String text(Matcher statement, int group) {
    return statement.group(group) == null
        ? statement.group(group + 1)
        : statement.group(group).replace("''", "'");
  }

  /** Explains a statement's failure in one line. */
  public static String explain(Throwable failure) {
    return Output.printable(SqlErrors.ofStatement(failure));
  }

  @Override
  public void close() {
    catalogs.forEach(Catalog::close);
  }
}
