package io.lakehop.sql.derive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchException;

import io.lakehop.flink.Cluster;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.write.UpsertWriter;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.DerivedConfig;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.DerivedState;
import io.lakehop.sql.derive.DerivedTables.RunMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What follows when a derived table's job fails. The test is the cluster, and refuses each job. */
class DerivedTableRunnerTest implements Cluster {
  private static final LakehopException OUTAGE =
      LakehopException.outage(ProblemCode.LAKE_AWAY, "away", new IOException());

  private Instant now = Instant.parse("2025-01-05T10:00:00Z");
  private RuntimeException failure;
  private Duration launchTakes = Duration.ZERO;
  private int launches;
  private Config config;
  private Lake lake;
  private DerivedStatusReporter status;
  private DerivedTableRunner runner;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    String yaml =
        """
        name: test
        lake: {iceberg: {catalog: {type: hadoop, warehouse: .}}}
        flink: {execution.checkpointing.dir: '%s'}
        derived: {db.d: {sql: SELECT id FROM db.t, key: [id]}}
        """
            .formatted(folder.toUri());
    config =
        ConfigReader.read(Files.writeString(folder.resolve("lakehop.yaml"), yaml), ConfigPart.LAKE);
    lake = Lakes.open(config);
    status = new DerivedStatusReporter(config, line -> {});
    DerivedConfig derived = config.derived().get(0);
    DeriveLauncher launcher = new DeriveLauncher(config, derived, lake, this, RunMode.FOLLOW);
    runner = new DerivedTableRunner(derived, launcher, RunMode.FOLLOW, status, () -> now);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Override
  public Configuration options() {
    return new Configuration();
  }

  @Override
  public StreamExecutionEnvironment environment(Configuration options) {
    launches++;
    now = now.plus(launchTakes);
    throw failure;
  }

  private boolean launchesAfter(long millis, LakeTableId... unsettled) {
    int before = launches;
    now = now.plusMillis(millis);
    runner.tick(new HashSet<>(List.of(unsettled)));
    return launches > before;
  }

  @Test
  void anOutageIsRetriedAfterPausesThatDoubleAndBlocksAtTheSixthFailure() {
    failure = OUTAGE;
    launchesAfter(0);
    for (long pause : List.of(1000, 2000, 4000, 8000, 16_000, 32_000, 60_000, 60_000)) {
      assertThat(runner.isSettled()).isEqualTo(launches >= 6);
      assertThat(launchesAfter(pause)).as("at %d ms", pause).isFalse();
      assertThat(launchesAfter(1)).as("after %d ms", pause).isTrue();
    }
    assertThat(status.all())
        .extracting(DerivedState::phase)
        .containsExactly(DerivedState.Phase.BLOCKED);
  }

  @Test
  void aWrongQueryBlocksAtOnceAndPausesForAsLongAsItRanToo() {
    failure = new TableProblem(ProblemCode.BAD_QUERY, "wrong");
    launchTakes = Duration.ofSeconds(100);
    launchesAfter(0);
    assertThat(runner.isSettled()).isTrue();
    assertThat(status.all())
        .extracting(state -> state.problem().code())
        .containsExactly(ProblemCode.BAD_QUERY);
    assertThat(launchesAfter(101_000)).isFalse();
    assertThat(launchesAfter(1)).isTrue();
  }

  @Test
  void aMissingSourceIsLookedForEveryTwoSecondsUnlessItIsStillBeingDerived() {
    LakeTableId source = lake.place(Store.ICEBERG, "db", "t");
    failure = new DerivedQuery.SourceMissing(source);
    launchesAfter(0);
    assertThat(status.all())
        .extracting(DerivedState::phase)
        .containsExactly(DerivedState.Phase.WAITING);
    assertThat(launchesAfter(2000)).isFalse();
    assertThat(launchesAfter(1, source)).isFalse();
    assertThat(launchesAfter(0)).isTrue();
  }

  @Test
  void aFailureOfTheWholeSetupEndsTheProcess() {
    failure = LakehopException.setup("refused");
    assertThatThrownBy(() -> launchesAfter(0)).isSameAs(failure);
  }

  @Test
  void aResultRowThatCanNotBeWrittenBlocksTheTableAndIsNoOutage() {
    DerivedConfig derived = config.derived().get(0);
    TableSchema schema =
        ResultRows.schemaOf(
            derived, RowType.of(new LogicalType[] {new IntType(false)}, new String[] {"id"}));
    ResultTable result = ResultTable.of(config, lake, derived, schema, "first");
    Table table = new TableProvisioner(lake).prepare(result.destination(), result);
    UpsertWriter writer = new UpsertWriter(lake, result.destination(), table);
    failure =
        result.failure(
            lake, catchException(() -> writer.add(1, "{\"id\":null}".getBytes(UTF_8), null)));
    launchesAfter(0);
    assertThat(status.all())
        .extracting(state -> state.problem().code())
        .containsExactly(ProblemCode.BAD_QUERY);
  }
}
