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
import io.lakehop.model.config.Target;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Column;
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

/** Verifies mirrors against MySQL, and tells wrong rows from rows that are only behind. */
final class MirrorVerifier implements AutoCloseable {
  private static final Duration PROGRESS_EVERY = Duration.ofSeconds(2);

  private final Config config;

  private final InformationSchema catalog;
  private final Lake lake;
  private final PipelineWaiter waiter;
  private final Path scratch;
  private final int show;
  private final MismatchRechecker rechecker;
  private final BinlogPosition start;
  private final MySqlReader reader;
  private final List<TableComparison> compared = new ArrayList<>();
  private @Nullable RenamedColumnGuard renameGuard;

  MirrorVerifier(
      Config config, MySqlSession session, Lake lake, PipelineWaiter waiter, Path scratch, int show)
      throws SQLException {
    this.config = config;

    this.catalog = new InformationSchema(session, config);
    this.lake = lake;
    this.waiter = waiter;
    this.scratch = scratch;
    this.show = show;
    this.rechecker = new MismatchRechecker(waiter, session);
    this.start = session.position();
    this.reader = MySqlReader.open(config.requireMysql(), session, catalog);
  }

  /** The MySQL tables of the pipeline, in either mode. */
  List<TableName> tables() {
    new Preflight(reader.session(), config).checkGlobs(waiter.knownTables());
    return catalog.capturedTables(waiter.mirroredTables(), waiter.knownTables());
  }

  /** Compares a table, unless MySQL no longer has it. */
  void compare(TableName name, Target target) throws IOException, SQLException {
    TableSchema schema = catalog.describe(name).orElse(null);
    if (schema == null) {
      return;
    }
    // Differences are printed, so a renamed column that hop 1 withholds must not be read here.
    if (renameGuard == null) {
      renameGuard = new RenamedColumnGuard(config, waiter.log(), catalog);
    }
    try {
      renameGuard.check(schema);
    } catch (TableProblem unknown) {
      // A running pipeline may be about to read the ALTER that shows the column to be safe.
      waiter.await(start, List.of());
      renameGuard = new RenamedColumnGuard(config, waiter.log().refresh(), catalog);
      renameGuard.check(schema);
    }
    SourceTopic topic = SourceTopic.unsent(schema, waiter.log().schemas(name), Mode.MIRROR);
    Destination destination = TargetTable.of(config, lake, topic, target, SourceSample.NONE).rows();
    VerifiedTable published = new VerifiedTable(name, target, destination.place(), true);
    RowSource rows;
    try {
      rows = rowsOf(destination);
    } catch (TableProblem problem) {
      // A running pipeline may be about to create or rebuild the table.
      if (waiter.await(start, List.of(published)) == PipelineWaiter.Outcome.STOPPED
          && lake.find(destination.place()).isPresent()) {
        throw new TableProblem(
            ProblemCode.NOT_COMPARABLE,
            "Its columns are not yet MySQL's. Run `lakehop run --until-caught-up`.");
      }
      rows = rowsOf(destination);
    }
    TableComparison comparison =
        new TableComparison(published, new MySqlRows(reader, schema), rows, schema, show);
    if (target.store() == Store.ICEBERG) {
      scanAllowingForLag(comparison);
      compared.add(comparison);
    } else {
      comparison.scan(scratch, progress(name), comparison::countWrong);
      compared.add(
          comparison.hasWrongRows() && waiter.problem(published).isEmpty()
              ? recheckHive(comparison, destination)
              : comparison);
    }
  }

  private RowSource rowsOf(Destination destination) throws IOException {
    Table table =
        lake.find(destination.place()).orElseThrow(() -> Verifier.noTable(destination.place()));
    if (HiddenColumns.exist(table)) {
      throw new TableProblem(
          ProblemCode.NOT_COMPARABLE,
          "Its new columns are yet to get their values. Verify it once `lakehop status` shows it live.");
    }
    TableLayout.checkColumns(table.schema(), destination.schema());
    checkNoDroppedColumn(table, destination);
    return destination.place().isHive()
        ? new HiveRows(HiveView.of(lake, destination), destination.schema().sent())
        : new IcebergRows(table, destination.schema().sent(), OptionalLong.empty());
  }

  /** Throws if a dropped or excluded column remains. Columns that users added are ignored. */
  private static void checkNoDroppedColumn(Table table, Destination destination) {
    TableSchema now = destination.schema();
    for (TableSchema version : destination.earlier()) {
      for (Column column : version.columns()) {
        if (version.version() == StoredOffsets.schemaVersion(table)
            && now.column(column.name()).isEmpty()) {
          throw new TableProblem(
              ProblemCode.DAMAGED_MIRROR,
              "Its lake table still has column %s, which is gone from MySQL or excluded. Run %s."
                  .formatted(column.name(), now.table().resyncCommand()));
        }
      }
    }
  }

  private void scanAllowingForLag(TableComparison comparison) throws IOException, SQLException {
    LongConsumer progress = progress(comparison.verified().table());
    comparison.scan(scratch, progress, mismatch -> rechecker.add(comparison, mismatch));
  }

  /**
   * Rechecks a Hive table that differs. It may only be waiting for its next commit, as it always is
   * under writes. So after that commit, the table is compared with the ledger snapshot that it was
   * published from. The ledger is then compared with MySQL, since it commits often enough to tell
   * lag from a fault in seconds.
   */
  private TableComparison recheckHive(TableComparison first, Destination destination)
      throws IOException, SQLException {
    VerifiedTable published = first.verified();
    PipelineWaiter.Outcome outcome = waiter.await(start, List.of(published));
    if (outcome == PipelineWaiter.Outcome.STILL_BEHIND) {
      first.markWrongRowsUnconfirmed();
    }
    if (outcome != PipelineWaiter.Outcome.CAUGHT_UP || waiter.problem(published).isPresent()) {
      return first;
    }
    TableSchema schema = destination.schema().sent();
    HiveView view = HiveView.of(lake, destination);
    RowSource exported =
        view.snapshotId().isEmpty()
            ? each -> {}
            : new IcebergRows(view.ledger(), schema, view.snapshotId());
    TableComparison export =
        new TableComparison(published, exported, new HiveRows(view, schema), schema, show);
    export.scan(scratch, progress(published.table()), export::countWrong);
    if (export.hasWrongRows()) {
      return export;
    }
    TableComparison ledger =
        new TableComparison(
            new VerifiedTable(published.table(), published.target(), published.place(), false),
            new MySqlRows(reader, schema),
            new IcebergRows(view.ledger(), schema, OptionalLong.empty()),
            schema,
            show);
    scanAllowingForLag(ledger);
    return ledger;
  }

  List<VerifyReport.Table> verdicts() throws IOException, SQLException {
    rechecker.recheckAll();
    List<VerifyReport.Table> verdicts = new ArrayList<>();
    for (TableComparison comparison : compared) {
      verdicts.add(comparison.verdict(waiter.problem(comparison.verified()).orElse(null)));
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
        String line =
            "Comparing %s: %s read from both sides, %s/s"
                .formatted(table, Output.count(read, "row"), Output.count(rate, "row"));
        System.err.println(Output.printable(line) + Output.eta(toRead - read, rate));
      }
    };
  }

  @Override
  public void close() throws SQLException {
    reader.close();
  }
}
