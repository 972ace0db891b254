package io.lakehop.cli.verify;

import io.lakehop.cdc.server.Catalog;
import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.cdc.server.Preflight;
import io.lakehop.cdc.server.TableLocked;
import io.lakehop.cli.print.Output;
import io.lakehop.cli.run.Scratch;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.MySqlConfig;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.MySqlErrors;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.Layout;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Table;

/** Compares the configured tables in MySQL with their lake tables. */
public final class Verifier {
  private static final Duration PROGRESS_EVERY = Duration.ofSeconds(2);

  private final Catalog catalog;
  private final Lake lake;
  private final PipelineWatch watch;

  private Verifier(Catalog catalog, Lake lake, PipelineWatch watch) {
    this.catalog = catalog;
    this.lake = lake;
    this.watch = watch;
  }

  /**
   * Verifies the tables that {@code choose} picks from all.
   *
   * @param patience the longest wait for a running pipeline to catch up
   * @param show how many differing rows of each table to describe
   */
  public static Verdicts verify(
      Config config, UnaryOperator<List<TableName>> choose, Duration patience, int show)
      throws IOException {
    MySqlConfig mysql = config.requireMysql();
    try (MySqlSession session = MySqlSession.open(mysql);
        Connection connection = MySqlRows.connect(mysql);
        Lake lake = new Lake(config);
        PipelineWatch watch = new PipelineWatch(config, lake, patience);
        Scratch scratch = Scratch.create(config)) {
      new Preflight(session, config).checkGlobs(watch.knownTables());
      Verifier verifier = new Verifier(new Catalog(session, config), lake, watch);
      Suspects suspects = new Suspects(watch, session);
      List<Comparison> compared = new ArrayList<>();
      List<Verdicts.Table> verdicts = new ArrayList<>();
      for (TableName name : choose.apply(verifier.catalog.capturedTables(watch.mirroredTables()))) {
        try {
          Optional<TableSchema> schema = verifier.catalog.describe(name);
          if (schema.isPresent()) {
            Comparison comparison =
                new Comparison(
                    connection, verifier.lakeTable(schema.get(), session), schema.get(), show);
            comparison.scan(
                scratch.folder(),
                verifier.progress(name),
                suspect -> suspects.add(comparison, suspect));
            compared.add(comparison);
          }
        } catch (TableProblem | TableLocked problem) {
          verdicts.add(
              Verdicts.Table.notCompared(
                  name, watch.problem(name).orElse(String.valueOf(problem.getMessage()))));
        }
      }
      suspects.settle();
      for (Comparison comparison : compared) {
        verdicts.add(comparison.verdict(watch.problem(comparison.name()).orElse(null)));
      }
      if (verdicts.isEmpty()) {
        throw LakehopException.setup(
            "MySQL no longer has any table that mysql.tables selects, so there is nothing to compare.");
      }
      verdicts.sort(Comparator.comparing(Verdicts.Table::table));
      return new Verdicts(
          verdicts.stream().allMatch(table -> table.result().equals("equal")),
          watch.stopped().orElse(null),
          verdicts);
    } catch (SQLException e) {
      throw MySqlErrors.explain(e, mysql.address(), mysql.user());
    }
  }

  /** A running pipeline may be about to create or rebuild the table. */
  private Table lakeTable(TableSchema schema, MySqlSession session) {
    try {
      return fittingTable(schema);
    } catch (TableProblem problem) {
      watch.await(session.position(), List.of(schema.table()));
      return fittingTable(schema);
    }
  }

  private Table fittingTable(TableSchema schema) {
    Table table =
        lake.find(schema.table())
            .orElseThrow(
                () ->
                    new TableProblem(
                        "The lake has no table "
                            + lake.identifier(schema.table())
                            + ". Run `lakehop run --until-caught-up`."));
    Layout.checkColumns(table.schema(), schema);
    return table;
  }

  private LongConsumer progress(TableName table) {
    long toRead = 2 * catalog.size(table).rows();
    long started = System.nanoTime();
    AtomicLong lastLine = new AtomicLong(started);
    return read -> {
      if (read % 10_000 == 0 && System.nanoTime() - lastLine.get() > PROGRESS_EVERY.toNanos()) {
        lastLine.set(System.nanoTime());
        long rate = Math.round(read * 1e9 / (lastLine.get() - started));
        System.err.println(
            Output.printable("Comparing " + table)
                + ": "
                + Output.count(read, "row")
                + " read from both sides, "
                + Output.count(rate, "row")
                + "/s"
                + Output.eta(toRead - read, rate));
      }
    };
  }
}
