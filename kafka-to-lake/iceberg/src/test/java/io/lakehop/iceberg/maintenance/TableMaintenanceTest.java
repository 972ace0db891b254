package io.lakehop.iceberg.maintenance;

import static io.lakehop.iceberg.LocalLake.V1;
import static io.lakehop.iceberg.LocalLake.fileOf;
import static io.lakehop.iceberg.LocalLake.input;
import static io.lakehop.iceberg.LocalLake.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.LocalLake;
import io.lakehop.iceberg.owner.TableOwner;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.TableFiles;
import io.lakehop.model.error.ProblemCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileScanTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When each kind of maintenance is due. */
class TableMaintenanceTest {
  private static final String SHORT_HISTORY = "upkeep: {keep-history: 1h, keep-snapshots: 1}";

  @TempDir Path folder;
  private LocalLake local;
  private Destination table;
  private TableOwner owner;
  private long offset;
  private long neededSince = SnapshotsInUse.NONE;

  private void start(String settings) {
    local = new LocalLake(folder, settings);
    local.inUse = place -> neededSince;
    table = local.mirror(V1);
    owner = local.own(table, input("first"));
  }

  @AfterEach
  void close() {
    local.close();
  }

  private Path commit(Map<String, Integer> changes) throws IOException {
    return fileOf(local.commit(owner, table, offset++, changes));
  }

  private Path commitFiles(int count) throws IOException {
    Path last = null;
    for (int file = 0; file < count; file++) {
      last = commit(Map.of("row" + offset, 1));
    }
    return last;
  }

  private void roundAfter(Duration time) {
    local.pass(time);
    owner.maintenance().get(0).runRound(false);
  }

  private List<FileScanTask> files() throws IOException {
    return TableFiles.plan(local.load(table).newScan());
  }

  @Test
  void aReplacedSnapshotAndItsFilesStayForTheHistory() throws IOException {
    start(SHORT_HISTORY);
    Path replaced = commit(Map.of("a", 1));
    commit(Map.of("a", 2));

    roundAfter(Duration.ofMinutes(55));
    assertThat(local.load(table).snapshots()).hasSize(2);
    roundAfter(Duration.ofMinutes(10));
    assertThat(local.load(table).snapshots()).hasSize(1);
    assertThat(replaced).doesNotExist();
    assertThat(rows(local.load(table), "n")).isEqualTo(Map.of("a", 2));
  }

  @Test
  void byDefaultFilesStayTwoHoursLongerThanTheirSnapshot() throws IOException {
    start("upkeep: {keep-snapshots: 1}");
    Path replaced = commit(Map.of("a", 1));
    commit(Map.of("a", 2));

    roundAfter(Duration.ofMinutes(20));
    assertThat(local.load(table).snapshots()).hasSize(1);
    roundAfter(Duration.ofMinutes(110));
    assertThat(replaced).exists();
    roundAfter(Duration.ofMinutes(20));
    assertThat(replaced).doesNotExist();
  }

  @Test
  void aSnapshotStaysWhileADerivedTableNeedsIt() throws IOException {
    start(SHORT_HISTORY);
    neededSince = System.currentTimeMillis();
    commitFiles(2);

    roundAfter(Duration.ofHours(2));
    assertThat(local.load(table).snapshots()).hasSize(2);
    neededSince = SnapshotsInUse.NONE;
    roundAfter(Duration.ofMinutes(2));
    assertThat(local.load(table).snapshots()).hasSize(1);
  }

  @Test
  void anUncommittedFileBecomesAnOrphanAfterADay() throws IOException {
    start("");
    Path committed = commitFiles(1);
    Path orphan = fileOf(local.write(table, Map.of("lost", 1)));

    roundAfter(Duration.ofHours(23));
    assertThat(orphan).exists();
    roundAfter(Duration.ofHours(7));
    assertThat(orphan).doesNotExist();
    assertThat(committed).exists();
  }

  @Test
  void smallFilesAreCompactedOnceThereAreEnough() throws IOException {
    start("");
    commitFiles(CompactionPlanner.LEAST_FILES - 1);
    roundAfter(Duration.ZERO);
    assertThat(files()).hasSize(CompactionPlanner.LEAST_FILES - 1);

    commitFiles(1);
    roundAfter(Duration.ZERO);
    assertThat(files()).hasSize(1);
    commit(Map.of("row0", 2));
    assertThat(rows(local.load(table), "n"))
        .hasSize(CompactionPlanner.LEAST_FILES)
        .containsEntry("row0", 2);
  }

  @Test
  void oneDeletedValueLeavesTheDiskWithinTheConfiguredTime() throws IOException {
    start("upkeep: {erase-deleted-within: 8h}");
    Path withTheValue = commit(Map.of("a", 1, "b", 1));
    commit(Map.of("a", 2));

    roundAfter(Duration.ofMinutes(110));
    assertThat(files()).anyMatch(file -> !file.deletes().isEmpty());
    roundAfter(Duration.ofMinutes(20));
    assertThat(files()).allMatch(file -> file.deletes().isEmpty());
    roundAfter(Duration.ZERO);
    assertThat(withTheValue).exists();
    roundAfter(Duration.ofHours(5));
    assertThat(withTheValue).doesNotExist();
    assertThat(rows(local.load(table), "n")).isEqualTo(Map.of("a", 2, "b", 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"upkeep: false", "iceberg: {properties: {gc.enabled: false}}"})
  void nothingIsDeletedIfThatIsTurnedOff(String settings) throws IOException {
    start(settings);
    Path replaced = commit(Map.of("a", 1));
    commit(Map.of("a", 2));
    Path orphan = fileOf(local.write(table, Map.of("lost", 1)));

    roundAfter(Duration.ofDays(60));
    assertThat(replaced).exists();
    assertThat(orphan).exists();
    assertThat(owner.upkeepProblem()).isNull();
  }

  @Test
  void aFailureIsAProblemFromTheThirdRoundUntilARoundSucceeds() throws IOException {
    start("");
    Path data = commitFiles(CompactionPlanner.LEAST_FILES);
    Path hidden = Files.move(data, data.resolveSibling("away"));

    roundAfter(Duration.ZERO);
    roundAfter(Duration.ZERO);
    assertThat(owner.upkeepProblem()).isNull();
    roundAfter(Duration.ZERO);
    assertThat(owner.upkeepProblem().code()).isEqualTo(ProblemCode.DAMAGED_MIRROR);
    assertThat(owner.problem()).as("rows keep coming").isEmpty();

    Files.move(hidden, data);
    roundAfter(Duration.ZERO);
    assertThat(owner.upkeepProblem()).isNull();
    assertThat(files()).hasSize(1);
  }
}
