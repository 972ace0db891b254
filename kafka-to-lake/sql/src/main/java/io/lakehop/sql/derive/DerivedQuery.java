package io.lakehop.sql.derive;

import static io.lakehop.sql.check.SqlErrors.badQuery;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.flink.MessageTypeInfo;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.changes.ProjectedScan;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.DerivedConfig;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.sql.changelog.SourceGroup;
import io.lakehop.sql.check.PlanRepairs;
import io.lakehop.sql.check.SqlEnvironments;
import io.lakehop.sql.check.SqlErrors;
import io.lakehop.sql.check.StatementCheck;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.FlinkVersion;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

/** A derived table's query, planned on its sources' present columns. Planning changes nothing. */
public final class DerivedQuery {
  private final Config config;
  private final DerivedConfig derived;
  private final SourceCatalog sources;
  private final DataStream<Row> rows;
  private final TableSchema schema;

  /** The query reads a table that does not exist yet. */
  public static final class SourceMissing extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final LakeTableId place;

    SourceMissing(LakeTableId place) {
      super(
          "its query reads "
              + place
              + ", which is not in the Iceberg catalog, or has no result yet");
      this.place = place;
    }

    public LakeTableId place() {
      return place;
    }
  }

  /**
   * Plans the query in an environment that has the {@link DeriveOptions}.
   *
   * @param lookUp gives all columns of a table, if it exists
   * @throws TableProblem if the query is wrong
   */
  DerivedQuery(
      Config config,
      DerivedConfig derived,
      Lake lake,
      Function<LakeTableId, Optional<ProjectedScan>> lookUp,
      StreamExecutionEnvironment job,
      SourceGroup.Purpose purpose) {
    this.config = config;
    this.derived = derived;
    this.sources =
        new SourceCatalog(
            config,
            lake,
            placeOf(derived, lake).database(),
            lookUp.compose(place -> checkOrder(lake, place)),
            purpose);
    try {
      StreamTableEnvironment sql = SqlEnvironments.of(job, sources);
      org.apache.flink.table.api.Table result = sql.sqlQuery(StatementCheck.of(sql, derived.sql()));
      this.schema =
          ResultRows.schemaOf(
              derived, (RowType) result.getResolvedSchema().toSourceRowDataType().getLogicalType());
      this.rows =
          sql.toChangelogStream(
              result, org.apache.flink.table.api.Schema.newBuilder().build(), ChangelogMode.all());
    } catch (RuntimeException | AssertionError | StackOverflowError e) {
      throw refusal(e);
    }
    upTo(rows.getTransformation()).forEach(PlanRepairs::checkDerived);
    if (sources.scans().isEmpty()) {
      throw badQuery(
          "Its query reads no table, so there is nothing to follow. Use `lakehop sql` for it.");
    }
  }

  /** Plans a query only to check it, and returns the columns of its result. */
  public static TableSchema check(
      Config config,
      DerivedConfig derived,
      Lake lake,
      Function<LakeTableId, Optional<ProjectedScan>> lookUp) {
    StreamExecutionEnvironment job = new StreamExecutionEnvironment(DeriveOptions.toPlan(config));
    return new DerivedQuery(config, derived, lake, lookUp, job, SourceGroup.Purpose.DERIVE)
        .schema();
  }

  static LakeTableId placeOf(DerivedConfig derived, Lake lake) {
    return lake.place(Store.ICEBERG, derived.table(), derived.options().name());
  }

  /** Allows only the derived tables that are earlier in the config, which rules out cycles. */
  private LakeTableId checkOrder(Lake lake, LakeTableId source) {
    List<DerivedConfig> all = config.derived();
    if (all.subList(all.indexOf(derived), all.size()).stream()
        .anyMatch(other -> placeOf(other, lake).equals(source))) {
      throw badQuery(
          "Its query reads %s, and may read only the derived tables that stand above it in the config."
              .formatted(source));
    }
    return source;
  }

  private RuntimeException refusal(Throwable failure) {
    return LakehopException.within(failure)
        .map(RuntimeException.class::cast)
        .or(() -> Causes.find(failure, TableProblem.class))
        .or(() -> sources.missing().map(SourceMissing::new))
        .orElseGet(() -> SqlErrors.ofDerivedQuery(failure));
  }

  TableSchema schema() {
    return schema;
  }

  /** The tables that the query reads, with all the columns that they had at planning. */
  List<ProjectedScan> tables() {
    return sources.tables().stream()
        .filter(
            table -> sources.scans().stream().anyMatch(scan -> scan.place().equals(table.place())))
        .toList();
  }

  /**
   * Differs between two queries unless they can share a checkpoint and a result. Columns that the
   * query does not read make no difference. It is stored, so any change to its parts or their
   * {@code toString} has every derived table computed again after an upgrade.
   */
  String fingerprint() {

    List<Object> all =
        List.of(
            FlinkVersion.current(),
            SqlEnvironments.tableOptions(rows.getExecutionEnvironment()),
            derived.sql(),
            schema,
            String.valueOf(derived.options().partitionBy()),
            sources.scans().stream().map(ProjectedScan::identity).toList(),
            upTo(rows.getTransformation()).stream()
                .map(step -> step.getName().replaceAll("\\[\\d+]|_\\d+", ""))
                .toList());
    return UUID.nameUUIDFromBytes(all.toString().getBytes(UTF_8)).toString();
  }

  /** Adds the operators that write the result. Their order sets the uids that checkpoints use. */
  StreamExecutionEnvironment writeTo(ResultTable result, ResultCommitOperator committer) {

    DataStreamSink<Void> end =
        rows.map(
                new ResultRows(schema),
                Types.<Tuple3<String, byte[], Boolean>>TUPLE(
                    Types.STRING, Types.PRIMITIVE_ARRAY(Types.BYTE), Types.BOOLEAN))
            .name("Spell rows")
            .setParallelism(rows.getParallelism())
            .keyBy(change -> change.f0, Types.STRING)
            .transform(
                "One row for each key",
                new MessageTypeInfo<>(Upserts.class),
                new UpsertOperator(config))
            .transform(
                "Write data files",
                new MessageTypeInfo<>(ResultWriteOperator.Output.class),
                new ResultWriteOperator(config, result))
            .transform("Resolve deletes and commit", Types.VOID, committer)
            .setParallelism(1)
            .sinkTo(new DiscardingSink<>())
            .setParallelism(1);
    // Flink's generated operator ids would change with the parallelism.
    List<Transformation<?>> steps = upTo(end.getTransformation());
    IntStream.range(0, steps.size()).forEach(index -> steps.get(index).setUid("derive-" + index));
    return rows.getExecutionEnvironment();
  }

  /** An operator and all upstream of it, in an order that depends only on the plan. */
  private static List<Transformation<?>> upTo(Transformation<?> last) {
    List<Transformation<?>> steps = new ArrayList<>(List.of(last));
    for (int i = 0; i < steps.size(); i++) {
      steps.get(i).getInputs().stream().filter(input -> !steps.contains(input)).forEach(steps::add);
    }
    return steps;
  }
}
