package io.lakehop.verify.compare;

import static java.util.Objects.requireNonNull;

import io.lakehop.hive.publish.HiveView;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.lake.past.ShardReplacement;
import io.lakehop.lake.table.MergedTopics;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.merge.Merge;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.MergedTable;
import io.lakehop.model.state.Shard;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.text.Output;
import io.lakehop.mysql.connect.TableLocked;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** Verifies mirrors against MySQL, and tells wrong rows from rows that are only behind. */
final class MirrorVerifier {
  private static final Duration PROGRESS_EVERY = Duration.ofSeconds(2);

  private final Config config;
  private final MySqlServers servers;
  private final Lake lake;
  private final PipelineWaiter waiter;
  private final Path scratch;
  private final int show;
  private final MismatchRechecker rechecker;
  private final List<TableComparison> compared = new ArrayList<>();
  private final List<VerifyReport.Table> leftOut = new ArrayList<>();

  /**
   * What is compared.
   *
   * @param schema has the name that the verdict gets
   * @param mayBeCompared narrows a scan of an Iceberg table
   * @param isCompared tests the key of a row in the lake
   */
  private record Subject(
      Destination destination,
      TableSchema schema,
      RowSource mysql,
      long rowsEstimated,
      Expression mayBeCompared,
      Predicate<List<String>> isCompared) {
    RowSource within(RowSource lake) {
      return each ->
          lake.scan(
              row -> {
                if (isCompared.test(row.key())) {
                  each.accept(row);
                }
              });
    }

    RowSource rowsOf(Table table, OptionalLong snapshot) {
      return within(new IcebergRows(table, schema, snapshot, mayBeCompared));
    }
  }

  MirrorVerifier(
      Config config,
      MySqlServers servers,
      Lake lake,
      PipelineWaiter waiter,
      Path scratch,
      int show) {
    this.config = config;
    this.servers = servers;
    this.lake = lake;
    this.waiter = waiter;
    this.scratch = scratch;
    this.show = show;
    this.rechecker = new MismatchRechecker(waiter, servers);
  }

  /** Compares a table, unless MySQL no longer has it. */
  void compare(TableName name, Target target) throws IOException, SQLException {
    MySqlRows rows = servers.rowsOf(name).orElse(null);
    if (rows != null) {
      SourceTopic topic =
          SourceTopic.unsent(rows.schema(), waiter.log().schemas(name), Mode.MIRROR);
      Destination destination =
          TargetTable.of(config, lake, topic, target, SourceSample.NONE).rows();
      compare(
          new Subject(
              destination,
              destination.schema().sent(),
              rows,
              servers.estimateRows(name),
              Expressions.alwaysTrue(),
              any -> true),
          target);
    }
  }

  /**
   * Compares a merged table with some of its shards. One that can't be compared gets a verdict of
   * its own.
   *
   * @param isAll whether rows of no known shard count as wrong
   */
  void compareMerged(TableName name, List<TableName> shards, boolean isAll, Target target)
      throws IOException, SQLException {
    waiter.awaitShards(servers.start(), name, shards);
    ControlLog log = waiter.log();
    Merge merge =
        log.merges()
            .of(name)
            .orElseThrow(
                () ->
                    Verifier.noTable(
                        TargetTable.placeOf(lake, name, config.optionsFor(name), target)));
    Map<TableName, Shard> inputs = merge.byTable();
    ShardRows rows = new ShardRows(merge);
    long estimate = 0;
    for (TableName shard : shards) {
      try {
        Shard input = inputs.get(shard);
        Problem problem = log.table(shard).flatMap(log::problem).orElse(null);
        MySqlRows own = problem == null ? servers.rowsOf(shard).orElse(null) : null;
        if (own != null
            && (input == null
                || input.isErased()
                || !rows.add(own, input, log.schema(shard, input.version())))) {
          problem =
              new Problem(
                  ProblemCode.NOT_COMPARABLE,
                  name
                      + " has not taken it up as MySQL has it now. Run `lakehop run --until-caught-up`.");
        }
        if (problem != null) {
          throw new TableProblem(problem);
        }
        estimate += servers.estimateRows(shard);
      } catch (TableProblem | TableLocked e) {
        leftOut.add(
            VerifyReport.Table.notCompared(
                shard,
                target,
                VerifyReport.MYSQL,
                e instanceof TableProblem known ? known.problem() : TableLocked.PROBLEM));
      }
    }
    if (rows.origins().isEmpty()) {
      return;
    }
    Set<List<String>> known =
        inputs.values().stream()
            .filter(input -> !input.isErased())
            .map(input -> MergedTable.originOf(input.table()))
            .collect(Collectors.toSet());
    Feed feed = requireNonNull(merge.state(0, Map.of(), List.of()).feed());
    Destination destination =
        TargetTable.of(config, lake, MergedTopics.of(log, merge, feed), target, SourceSample.NONE)
            .rows();
    compare(
        new Subject(
            destination,
            merge.schema().named(!isAll && shards.size() == 1 ? shards.get(0) : name),
            rows,
            estimate,
            isAll
                ? Expressions.alwaysTrue()
                : ShardReplacement.mayBeOf(merge.head(), rows.origins()),
            key ->
                rows.origins().contains(rows.originOf(key))
                    || (isAll && !known.contains(rows.originOf(key)))),
        target);
  }

  private void compare(Subject subject, Target target) throws IOException, SQLException {
    Destination destination = subject.destination;
    VerifiedTable published =
        new VerifiedTable(destination.schema().table(), target, destination.place(), true);
    RowSource rows;
    try {
      rows = rowsOf(subject);
    } catch (TableProblem problem) {
      // A running pipeline may be about to create or rebuild the table.
      if (waiter.await(servers.start(), List.of(published)) == PipelineWaiter.Outcome.STOPPED
          && lake.find(destination.place()).isPresent()) {
        throw new TableProblem(
            ProblemCode.NOT_COMPARABLE,
            "Its columns are not yet MySQL's. Run `lakehop run --until-caught-up`.");
      }
      rows = rowsOf(subject);
    }
    TableComparison comparison =
        new TableComparison(published, subject.mysql, rows, subject.schema, show);
    if (target.store() == Store.ICEBERG) {
      scanAllowingForLag(comparison, subject);
      compared.add(comparison);
    } else {
      comparison.scan(scratch, progress(subject), comparison::countWrong);
      compared.add(
          comparison.hasWrongRows() && waiter.problem(published).isEmpty()
              ? recheckHive(comparison, subject)
              : comparison);
    }
  }

  private RowSource rowsOf(Subject subject) throws IOException {
    Destination destination = subject.destination;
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
        ? subject.within(new HiveRows(HiveView.of(lake, destination), subject.schema))
        : subject.rowsOf(table, OptionalLong.empty());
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

  private void scanAllowingForLag(TableComparison comparison, Subject subject)
      throws IOException, SQLException {
    comparison.scan(scratch, progress(subject), mismatch -> rechecker.add(comparison, mismatch));
  }

  /**
   * Rechecks a Hive table that differs. It may only be waiting for its next commit, as it always is
   * under writes. So after that commit, the table is compared with the ledger snapshot that it was
   * published from. The ledger is then compared with MySQL, since it commits often enough to tell
   * lag from a fault in seconds.
   */
  private TableComparison recheckHive(TableComparison first, Subject subject)
      throws IOException, SQLException {
    VerifiedTable published = first.verified();
    PipelineWaiter.Outcome outcome = waiter.await(servers.start(), List.of(published));
    if (outcome == PipelineWaiter.Outcome.STILL_BEHIND) {
      first.markWrongRowsUnconfirmed();
    }
    if (outcome != PipelineWaiter.Outcome.CAUGHT_UP || waiter.problem(published).isPresent()) {
      return first;
    }
    TableSchema schema = subject.schema;
    HiveView view = HiveView.of(lake, subject.destination);
    RowSource exported =
        view.snapshotId().isEmpty() ? each -> {} : subject.rowsOf(view.ledger(), view.snapshotId());
    TableComparison export =
        new TableComparison(
            published, exported, subject.within(new HiveRows(view, schema)), schema, show);
    export.scan(scratch, progress(subject), export::countWrong);
    if (export.hasWrongRows()) {
      return export;
    }
    TableComparison ledger =
        new TableComparison(
            new VerifiedTable(published.table(), published.target(), published.place(), false),
            subject.mysql,
            subject.rowsOf(view.ledger(), OptionalLong.empty()),
            schema,
            show);
    scanAllowingForLag(ledger, subject);
    return ledger;
  }

  List<VerifyReport.Table> verdicts() throws IOException, SQLException {
    rechecker.recheckAll();
    List<VerifyReport.Table> verdicts = new ArrayList<>(leftOut);
    for (TableComparison comparison : compared) {
      verdicts.add(comparison.verdict(waiter.problem(comparison.verified()).orElse(null)));
    }
    return verdicts;
  }

  private static LongConsumer progress(Subject subject) {
    TableName table = subject.schema.table();
    long toRead = 2 * subject.rowsEstimated;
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
}
