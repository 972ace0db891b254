package io.lakehop.sql.session;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.lakehop.flink.local.LocalFlink;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.process.StopSignal;
import io.lakehop.model.text.Output;
import io.lakehop.sql.catalog.IcebergSqlCatalog;
import io.lakehop.sql.catalog.StatementWatch;
import io.lakehop.sql.check.PlanRepairs;
import io.lakehop.sql.check.SqlErrors;
import io.lakehop.sql.check.StatementCheck;
import io.lakehop.sql.guard.OwnerGuard;
import io.lakehop.sql.metastore.MetastoreCatalog;
import io.lakehop.sql.topic.TopicCatalog;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.SqlDialect;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.ddl.CreateCatalogOperation;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;

/** Runs Flink SQL statements one after another, with the config's stores and topics as catalogs. */
public final class Session implements AutoCloseable {
  private final StatementWatch watch = new StatementWatch();
  private final RunningWrites writes = new RunningWrites();
  private final LocalFlink cluster;
  private final Printer printer;
  private final Path stateDir;
  private final @Nullable Lake lake;
  private final Workspace workspace;
  private final SessionTables tables;
  private final String pipeline;
  private final org.apache.hadoop.conf.Configuration hadoop;
  private SessionOptions options;
  private boolean wasStreaming;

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

  private record Environment(TableEnvironmentInternal sql, JobPlanner job) {}

  /** A parsed statement, with the environment that must run it. */
  private record Parsed(Operation operation, Environment flink) {}

  /**
   * {@code withKafka} gives the config with its {@code kafka} section, at the first use of that
   * catalog. It is null if there is no such section.
   */
  public Session(
      Config config,
      @Nullable Supplier<Config> withKafka,
      LocalFlink cluster,
      boolean streaming,
      Printer printer) {
    this.cluster = cluster;
    this.printer = printer;
    this.stateDir = Path.of(config.stateDir(), "sql");
    this.options = SessionOptions.of(config, streaming);
    this.lake = config.lake() == null ? null : Lakes.open(config);
    this.hadoop = FileSystems.shareWithFlink(config, lake);
    Map<String, Supplier<Catalog>> ready = new LinkedHashMap<>();
    for (Store store : lake == null ? List.<Store>of() : config.requireLake().stores()) {
      ready.put(
          store.key(),
          () ->
              store == Store.HIVE
                  ? MetastoreCatalog.of(store.key(), config, requireNonNull(lake), hadoop)
                  : new IcebergSqlCatalog(
                      store.key(), config, requireNonNull(lake), watch, withKafka));
    }
    // Hive's dialect reads no statement in another catalog, not even USE CATALOG.
    boolean needsHive = "hive".equalsIgnoreCase(config.flink().reveal().get("table.sql-dialect"));
    String first =
        needsHive && ready.containsKey(Store.HIVE.key())
            ? Store.HIVE.key()
            : ready.keySet().stream().findFirst().orElse(Workspace.FLINKS_CATALOG);
    if (withKafka != null) {
      ready.put(TopicCatalog.NAME, () -> new TopicCatalog(withKafka.get(), watch::statement));
    }
    this.workspace = new Workspace(ready);
    this.tables = new SessionTables(workspace);
    this.pipeline = config.name();
    workspace.catalogs().setCurrentCatalog(first);
  }

  /**
   * Runs a statement and prints its result. False if Ctrl-C or a closed output stopped it. A write
   * with no end is only started.
   */
  public boolean run(Script.Statement statement) throws Exception {
    if (statement.words().matches("(RE)?SET\\b.*") && !SessionOptions.isHives(statement)) {
      configure(statement);
      return true;
    }
    if (statement.words().matches("(CREATE OR )?REPLACE TABLE\\b.*")) {
      throw new IllegalArgumentException(
          "Flink would drop the table before it runs the query, whose rows may never come. Use INSERT OVERWRITE, or DROP TABLE and CREATE TABLE.");
    }
    TimeTravel.checkSpelling(statement);
    Parsed parsed = parse(statement);
    TimeTravel.check(statement, watch);
    new OwnerGuard(workspace.catalogs(), pipeline, hadoop, wasStreaming).check(parsed.operation);
    if (writes.mustStop().isDone()) {
      wasStreaming = true;
      return false;
    }
    boolean succeeded = false;
    try {
      succeeded = execute(statement, parsed);
    } finally {
      if (!succeeded) {
        watch.failed();
      }
    }
    // A table that a streaming write has created stays, however that write ends.
    return succeeded && (!options.waitsForWrites() || awaitWrites());
  }

  private Parsed parse(Script.Statement statement) {
    try {
      return parse(statement, options.toFlink(RuntimeExecutionMode.BATCH));
    } catch (RuntimeException e) {
      if (options.hasMode() || !SqlErrors.needsStreaming(e)) {
        throw e;
      }
      return parse(statement, options.toFlink(RuntimeExecutionMode.STREAMING));
    }
  }

  private Parsed parse(Script.Statement statement, Configuration all) {
    wasStreaming = all.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.STREAMING;
    watch.begin();
    Environment flink = prepare(all);
    TableEnvironmentInternal sql = flink.sql;
    tables.resolveFor(wasStreaming);
    String text = statement.forFlink();
    List<Operation> operations =
        sql.getParser()
            .parse(
                sql.getConfig().getSqlDialect() == SqlDialect.HIVE
                    ? text
                    : StatementCheck.of(sql, text));
    return new Parsed(Iterables.getOnlyElement(operations), flink);
  }

  private Environment prepare(Configuration all) {
    StreamExecutionEnvironment stream = cluster.environment(all, PlanRepairs::of);
    JobPlanner job =
        new JobPlanner(stream, stateDir.resolve("checkpoints"), cluster.slots() - writes.slots());
    return new Environment(workspace.environment(stream, all, job), job);
  }

  private boolean execute(Script.Statement statement, Parsed parsed) throws Exception {
    if (parsed.operation instanceof CreateCatalogOperation create) {
      workspace.makeRoomFor(create);
    }
    Operation operation =
        tables.apply(parsed.operation, parsed.flink.sql.getConfig().getSqlDialect());
    boolean isWrite =
        operation instanceof ModifyOperation || operation instanceof StatementSetOperation;
    if (isWrite) {
      parsed.flink.job.willWrite();
    }
    TableResult result = parsed.flink.sql.executeInternal(operation);
    if (result.getResultKind() == ResultKind.SUCCESS) {
      return true;
    }
    JobClient job = result.getJobClient().orElse(null);
    if (job == null) {
      return print(statement, result);
    }
    String names = String.join(", ", result.getResolvedSchema().getColumnNames());
    if (isWrite && parsed.flink.job.isEndless()) {
      Configuration used = Configuration.fromMap(parsed.flink.job.getConfiguration().toMap());
      writes.add(
          job,
          cluster.watch("The write to " + Output.printable(names), job.getJobID()),
          names,
          parsed.flink.job.slots(),
          used.get(CheckpointingOptions.CHECKPOINTS_DIRECTORY),
          used.getOptional(CheckpointingOptions.SAVEPOINT_DIRECTORY)
              .orElse(LocalFlink.flinkPath(stateDir.resolve("savepoints"))));

      return true;
    }
    try (StopSignal stop = new StopSignal("Cancelling the query.")) {
      CompletableFuture<?> canceller =
          CompletableFuture.anyOf(stop.given(), writes.mustStop())
              .thenCompose(reason -> job.cancel());
      CloseableIterator<Row> rows = result.collect();
      try {
        if (isWrite) {
          result.await();
          watch.hasWritten();
          System.err.println("Written to " + Output.printable(names) + ".");
          return true;
        }
        return printer.print(result.getResolvedSchema().getColumnNames(), wasStreaming, rows)
            && !stop.wasGiven();
      } catch (RuntimeException | ExecutionException e) {
        if (stop.wasGiven() || writes.mustStop().isDone()) {
          return false;
        }
        throw e;
      } finally {
        canceller.cancel(false);
        rows.close();
      }
    }
  }

  /** Prints the result of a statement that ran no job. */
  private boolean print(Script.Statement statement, TableResult result) {
    Iterator<Row> rows = result.collect();
    if (printer.isForPeople() && statement.words().matches("(EXPLAIN|SHOW CREATE)\\b.*")) {
      String.valueOf(rows.next().getField(0))
          .lines()
          .map(Output::printable)
          .forEach(System.out::println);
      return true;
    }
    return printer.print(result.getResolvedSchema().getColumnNames(), false, rows);
  }

  /**
   * Waits until the writes that were started end, one of them fails, or Ctrl-C stops them. False
   * for Ctrl-C.
   */
  public boolean awaitWrites() throws InterruptedException, ExecutionException {
    writes.await();
    boolean wasStopped = writes.mustStop().isDone();
    stopWrites();
    return !wasStopped;
  }

  /** Stops the writes that were started, and throws if one of them has failed. */
  public void stopWrites() throws ExecutionException {
    Optional<Throwable> failure = writes.stop();
    if (failure.isPresent()) {
      throw new ExecutionException(failure.get());
    }
  }

  /** Whether the last statement was in streaming mode, where Ctrl-C is the usual end. */
  public boolean wasStreaming() {
    return wasStreaming;
  }

  private void configure(Script.Statement statement) {
    if (statement.words().equals("SET")) {
      printer.print(
          List.of("key", "value"),
          false,
          options.changed().entrySet().stream()
              .map(option -> Row.of(option.getKey(), option.getValue()))
              .iterator());
      return;
    }
    SessionOptions changed = options.after(statement);
    // Flink refuses a value that it can't read when it makes an environment.
    prepare(changed.toFlink(RuntimeExecutionMode.BATCH));
    options = changed;
  }

  /** Explains a statement's failure in one line. */
  public static String explain(Throwable failure) {
    return Output.printable(SqlErrors.ofStatement(failure));
  }

  @Override
  public void close() {
    writes.stop();
    Quietly.close(workspace, lake);
  }
}
