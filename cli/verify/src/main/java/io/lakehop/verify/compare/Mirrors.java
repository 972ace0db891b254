package io.lakehop.verify.compare;

import io.lakehop.cdc.mask.RenamedColumnGuard;
import io.lakehop.cdc.preflight.Preflight;
import io.lakehop.hive.publish.HiveView;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.text.Output;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.schema.InformationSchema;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Compares mirrors with MySQL. */
final class Mirrors implements AutoCloseable {
  private static final Duration PROGRESS_EVERY = Duration.ofSeconds(2);

  private final Config config;
  private final MySqlSession session;
  private final InformationSchema catalog;
  private final Lake lake;
  private final PipelineWatch watch;
  private final Path scratch;
  private final int show;
  private final Suspects suspects;
  private final BinlogPosition start;
  private final MySqlReader reader;
  private final List<Comparison> compared = new ArrayList<>();
  private @Nullable RenamedColumnGuard exposure;

  Mirrors(
      Config config, MySqlSession session, Lake lake, PipelineWatch watch, Path scratch, int show)
      throws SQLException {
    this.config = config;
    this.session = session;
    this.catalog = new InformationSchema(session, config);
    this.lake = lake;
    this.watch = watch;
    this.scratch = scratch;
    this.show = show;
    this.suspects = new Suspects(watch, session);
    this.start = session.position();
    this.reader = MySqlReader.open(config.requireMysql(), session, catalog);
  }

  /** The MySQL tables of the pipeline, in either mode. */
  List<TableName> tables() {
    new Preflight(session, config).checkGlobs(watch.knownTables());
    return catalog.capturedTables(watch.mirroredTables(), watch.knownTables());
  }

  /** Compares a table, unless MySQL no longer has it. */
  void compare(TableName name, Store store) throws IOException, SQLException {
    TableSchema schema = catalog.describe(name).orElse(null);
    if (schema == null) {
      return;
    }
    // Differences are printed, so a column that hop 1 holds back must not be read here either.
    if (exposure == null) {
      exposure = new RenamedColumnGuard(config, watch.log(), catalog);
    }
    try {
      exposure.check(schema);
    } catch (TableProblem unknown) {
      // A running pipeline may be about to read the ALTER that clears it.
      watch.await(start, List.of());
      exposure = new RenamedColumnGuard(config, watch.log().refresh(), catalog);
      exposure.check(schema);
    }
    Destination destination =
        TargetTable.of(
                config,
                lake,
                SourceTopic.unsent(schema, watch.log().schemas(name), Mode.MIRROR),
                store,
                SourceSample.NONE)
            .rows();
    Watched shown = new Watched(name, destination.place(), true);
    Rows rows;
    try {
      rows = rowsOf(destination);
    } catch (TableProblem problem) {
      // A running pipeline may be about to create or rebuild the table.
      if (watch.await(start, List.of(shown)) == PipelineWatch.Outcome.STOPPED
          && lake.find(destination.place()).isPresent()) {
        throw new TableProblem(
            ProblemCode.NOT_COMPARABLE,
            "Its columns are not yet MySQL's. Run `lakehop run --until-caught-up`.");
      }
      rows = rowsOf(destination);
    }
    Comparison comparison =
        new Comparison(shown, new MySqlRows(reader, schema), rows, schema, show);
    if (store == Store.ICEBERG) {
      scanAllowingForLag(comparison);
      compared.add(comparison);
    } else {
      comparison.scan(scratch, progress(name), comparison::countWrong);
      compared.add(
          comparison.hasWrongRows() && watch.problem(shown).isEmpty()
              ? lookAgain(comparison, destination)
              : comparison);
    }
  }

  private Rows rowsOf(Destination destination) throws IOException {
    Table table =
        lake.find(destination.place()).orElseThrow(() -> Verifier.noTable(destination.place()));
    if (HiddenColumns.exist(table)) {
      throw new TableProblem(
          ProblemCode.NOT_COMPARABLE,
          "Its new columns are yet to get their values. Verify it once `lakehop status` shows it live.");
    }
    TableLayout.checkColumns(table.schema(), destination.schema());
    checkNoneIsLeftOver(table, destination);
    return destination.place().isHive()
        ? new HiveRows(HiveView.of(lake, destination), destination.schema())
        : new LakeRows(table, destination.schema(), OptionalLong.empty());
  }

  /** Columns that users gave the table are none of our business. */
  private static void checkNoneIsLeftOver(Table table, Destination destination) {
    TableSchema now = destination.schema();
    destination.earlier().stream()
        .filter(version -> version.version() == StoredOffsets.schemaVersion(table))
        .flatMap(version -> version.columns().stream())
        .filter(column -> now.column(column.name()).isEmpty())
        .findFirst()
        .ifPresent(
            column -> {
              throw new TableProblem(
                  ProblemCode.DAMAGED_MIRROR,
                  "Its lake table still has column %s, which is gone from MySQL or excluded. Run %s."
                      .formatted(column.name(), now.table().resyncCommand()));
            });
  }

  private void scanAllowingForLag(Comparison comparison) throws IOException, SQLException {
    comparison.scan(
        scratch,
        progress(comparison.watched().table()),
        suspect -> suspects.add(comparison, suspect));
  }

  /**
   * A Hive table that differs may only be waiting for its next commit, as it always is under
   * writes. After that commit it must equal the ledger's snapshot that it came from, and the ledger
   * must equal MySQL, where lag can be told from a fault in seconds.
   */
  private Comparison lookAgain(Comparison first, Destination destination)
      throws IOException, SQLException {
    Watched shown = first.watched();
    PipelineWatch.Outcome outcome = watch.await(start, List.of(shown));
    if (outcome == PipelineWatch.Outcome.STILL_BEHIND) {
      first.doubtWrongRows();
    }
    if (outcome != PipelineWatch.Outcome.CAUGHT_UP || watch.problem(shown).isPresent()) {
      return first;
    }
    TableSchema schema = destination.schema();
    HiveView view = HiveView.of(lake, destination);
    Rows exported =
        view.snapshotId().isEmpty()
            ? each -> {}
            : new LakeRows(view.ledger(), schema, view.snapshotId());
    Comparison export = new Comparison(shown, exported, new HiveRows(view, schema), schema, show);
    export.scan(scratch, progress(shown.table()), export::countWrong);
    if (export.hasWrongRows()) {
      return export;
    }
    Comparison ledger =
        new Comparison(
            new Watched(shown.table(), shown.place(), false),
            new MySqlRows(reader, schema),
            new LakeRows(view.ledger(), schema, OptionalLong.empty()),
            schema,
            show);
    scanAllowingForLag(ledger);
    return ledger;
  }

  List<Verdicts.Table> verdicts() throws IOException, SQLException {
    suspects.settle();
    List<Verdicts.Table> verdicts = new ArrayList<>();
    for (Comparison comparison : compared) {
      verdicts.add(comparison.verdict(watch.problem(comparison.watched()).orElse(null)));
    }
    return verdicts;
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

  @Override
  public void close() throws SQLException {
    reader.close();
  }
}
