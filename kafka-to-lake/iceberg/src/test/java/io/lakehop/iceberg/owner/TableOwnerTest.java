package io.lakehop.iceberg.owner;

import static io.lakehop.iceberg.LocalLake.V1;
import static io.lakehop.iceberg.LocalLake.V2;
import static io.lakehop.iceberg.LocalLake.fileOf;
import static io.lakehop.iceberg.LocalLake.input;
import static io.lakehop.iceberg.LocalLake.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.iceberg.LocalLake;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.table.TableFiles;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.Input;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.SourceSample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Exactly-once commits, on a real local table. */
class TableOwnerTest {
  private static final Input FIRST = input("first");

  private LocalLake local;
  private Destination table;
  private TableOwner owner;

  @BeforeEach
  void createATableWithOneCommit(@TempDir Path folder) throws IOException {
    local = new LocalLake(folder, "upkeep: {keep-history: 1h, keep-snapshots: 1}");
    table = local.mirror(V1);
    owner = local.own(table, FIRST);
    local.commit(owner, table, 0, Map.of("a", 1, "b", 1));
  }

  @AfterEach
  void close() {
    local.close();
  }

  private TableOwner ownerOfJob(long submittedAt) {
    return local.owner(submittedAt, table, null, FIRST, null);
  }

  private void assertHolds(long offset, Map<String, Integer> rows) throws IOException {
    assertThat(rows(local.load(table), "n")).isEqualTo(rows);
    assertThat(StoredOffsets.read(local.load(table), FIRST)).contains(List.of(offset));
  }

  private static void assertHalted(TableOwner owner, ProblemCode code) {
    assertThat(owner.problem()).map(Problem::code).contains(code);
  }

  @Test
  void batchesThatFollowEachOtherLandInOneCommitWithTheirOffsets() throws IOException {
    owner.accept(ChangeBatch.between(1, 4, local.write(table, Map.of("a", 2, "c", 2))));
    owner.accept(ChangeBatch.between(4, 6, local.write(table, Map.of("c", 3))));
    owner.accept(
        ChangeBatch.between(6, 7, local.write(table, Collections.singletonMap("b", null))));
    owner.commit();

    assertHolds(7, Map.of("a", 2, "c", 3));
    assertThat(local.load(table).snapshots()).hasSize(2);
    assertThat(owner.standing().shownOffsets()).containsExactly(7L);
    assertThat(owner.standing().rows()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 2})
  void aBatchThatComesTwiceOrAfterAGapHaltsTheOwnerAndLeavesNoFile(long offset) throws IOException {
    Changes wrong = local.commit(owner, table, offset, Map.of("a", 9));
    Changes afterTheHalt = local.commit(owner, table, 1, Map.of("a", 8));

    assertHalted(owner, ProblemCode.TABLE_MOVED);
    assertHolds(1, Map.of("a", 1, "b", 1));
    assertThat(fileOf(wrong)).doesNotExist();
    assertThat(fileOf(afterTheHalt)).doesNotExist();
  }

  @Test
  void afterARollbackTheOwnerHaltsAndTheNextStartsFromTheTable() throws IOException {
    long first = local.load(table).currentSnapshot().snapshotId();
    local.commit(owner, table, 1, Map.of("a", 2));
    local.load(table).manageSnapshots().rollbackTo(first).commit();

    local.commit(owner, table, 2, Map.of("b", 3));
    assertHalted(owner, ProblemCode.TABLE_MOVED);
    assertHolds(1, Map.of("a", 1, "b", 1));

    TableOwner next = ownerOfJob(1);
    assertThat(next.standing().offsets()).containsExactly(1L);
    local.commit(next, table, 1, Map.of("a", 2));
    assertHolds(2, Map.of("a", 2, "b", 1));
  }

  @Test
  void maintenanceNoticesTheRollbackOfAnIdleTable() throws IOException {
    long first = local.load(table).currentSnapshot().snapshotId();
    local.commit(owner, table, 1, Map.of("a", 2));
    local.load(table).manageSnapshots().rollbackTo(first).commit();

    owner.maintenance().get(0).finish();
    assertHalted(owner, ProblemCode.TABLE_MOVED);
  }

  @Test
  void anEarlierJobFailsOnceALaterJobHasCommitted() throws IOException {
    TableOwner later = ownerOfJob(2);
    local.commit(later, table, 1, Map.of("a", 2));

    assertThatThrownBy(() -> local.commit(owner, table, 2, Map.of("a", 9)))
        .isInstanceOf(LakehopException.class)
        .hasMessageContaining("has taken over");
    local.commit(later, table, 2, Map.of("b", 3));
    assertHolds(3, Map.of("a", 2, "b", 3));
  }

  @Test
  void aLaterJobThatLosesARaceStillFencesTheEarlierJob() throws IOException {
    TableOwner later = ownerOfJob(2);
    local.commit(owner, table, 1, Map.of("a", 2));
    local.commit(later, table, 1, Map.of("a", 2));
    assertHalted(later, ProblemCode.TABLE_MOVED);

    assertThatThrownBy(() -> local.commit(owner, table, 2, Map.of("a", 9)))
        .isInstanceOf(LakehopException.class)
        .hasMessageContaining("has taken over");
    local.commit(ownerOfJob(2), table, 2, Map.of("b", 3));
    assertHolds(3, Map.of("a", 2, "b", 3));
  }

  @Test
  void aTableThatAnotherPipelineHasTakenIsNotWritten() throws IOException {
    local.load(table).updateProperties().set(Ownership.OWNER, "another").commit();
    local.commit(owner, table, 1, Map.of("a", 9));

    assertHalted(owner, ProblemCode.FOREIGN_TABLE);
    assertHolds(1, Map.of("a", 1, "b", 1));
  }

  @Test
  void deletesFindTheirRowsAfterAnotherEnginesCompaction() throws IOException {
    local.commit(owner, table, 1, Map.of("0", 1));
    Table theirs = local.load(table);
    RewriteFiles compaction = theirs.newRewrite();
    TableFiles.plan(theirs.newScan()).forEach(task -> compaction.deleteFile(task.file()));
    compaction
        .addFile(local.write(table, Map.of("0", 1, "a", 1, "b", 1)).files().get(0).file())
        .commit();

    local.commit(owner, table, 2, Map.of("a", 2));
    assertThat(owner.problem()).isEmpty();
    assertHolds(3, Map.of("0", 1, "a", 2, "b", 1));
  }

  @Test
  void deadLettersAreCommittedFirstAndOnlyOnceIfTheirBatchComesAgain() throws IOException {
    Destination letters = local.destination("letters", "test", Mode.MIRROR, V1);
    local.prepare(letters, FIRST);
    Path data =
        Path.of(
            TableFiles.plan(local.load(table).newScan())
                .get(0)
                .file()
                .location()
                .replace("file:", ""));

    // Without this file, the commit of the rows fails.
    Path hidden = Files.move(data, data.resolveSibling("away"));
    assertHalted(commitWithADeadLetter(letters), ProblemCode.DAMAGED_MIRROR);
    Files.move(hidden, data);
    assertThat(rows(local.load(letters), "n")).isEqualTo(Map.of("bad", 0));
    assertHolds(1, Map.of("a", 1, "b", 1));

    assertThat(commitWithADeadLetter(letters).standing().deadLetters()).isEqualTo(1);
    assertThat(rows(local.load(letters), "n")).isEqualTo(Map.of("bad", 0));
    assertHolds(3, Map.of("a", 2, "b", 1));
  }

  private TableOwner commitWithADeadLetter(Destination letters) throws IOException {
    TableOwner attempt = local.owner(1, table, letters, FIRST, null);
    attempt.accept(
        new ChangeBatch(
            Map.of(0, new OffsetRange(1, 3, 2, OffsetRange.NO_TIME)),
            local.write(table, Map.of("a", 2)),
            local.write(letters, Map.of("bad", 0))));
    attempt.commit();
    return attempt;
  }

  @Test
  void readersSeeARebuildOnlyOnceItHasReachedACompleteEnd() throws IOException {
    TableOwner rebuilding = local.own(table, input("second"));
    local.commit(owner, table, 1, Map.of("old generation", 9));
    assertThat(owner.isOver()).isTrue();

    rebuilding.endsAt(new InputEnd(List.of(1L), false));
    local.commit(rebuilding, table, 0, Map.of("b", 2));
    assertHolds(1, Map.of("a", 1, "b", 1));

    rebuilding.endsAt(new InputEnd(List.of(2L), true));
    rebuilding.commit();
    assertHolds(1, Map.of("a", 1, "b", 1));
    assertThat(rebuilding.standing().shownVersion()).isZero();

    local.commit(rebuilding, table, 1, Map.of("c", 2));
    assertThat(rows(local.load(table), "n")).isEqualTo(Map.of("b", 2, "c", 2));
    assertThat(StoredOffsets.read(local.load(table), input("second"))).contains(List.of(2L));
    assertThat(local.load(table).refs()).containsOnlyKeys("main", "before-rebuild-1");
    assertThat(rebuilding.standing().shownVersion()).isOne();
  }

  @Test
  void readersSeeABackfilledColumnOnlyOnceItHasReachedACompleteEnd() throws IOException {
    Destination wider = local.mirror(V2, V1);
    TableOwner filling = local.own(wider, input("first", 2, new Input.Backfill(1, 2, false)));

    filling.endsAt(new InputEnd(List.of(3L), true));
    local.commit(filling, wider, 1, Map.of("a", 2));
    filling.endsAt(new InputEnd(List.of(3L), false));
    local.commit(filling, wider, 2, Map.of("b", 3));
    assertHolds(3, Map.of("a", 2, "b", 3));
    assertThat(local.load(table).schema().findField("added")).isNull();
    assertThat(filling.standing().shownVersion()).isEqualTo(1);

    filling.endsAt(new InputEnd(List.of(3L), true));
    filling.commit();
    assertThat(rows(local.load(table), "added")).isEqualTo(Map.of("a", 2, "b", 3));
    assertThat(filling.standing().shownVersion()).isEqualTo(2);
  }

  /** A publisher that has got no further than offset 1. */
  private record Lagging(long needsSnapshotsSince) implements AfterCommit {
    @Override
    public void publish(boolean atEnd) {
      throw new AssertionError("A commit must not wait for publishing");
    }

    @Override
    public void observe(SourceSample sample) {}

    @Override
    public LakeState shown(LakeState committed) {
      return committed.showing(List.of(1L), 1, 2, null);
    }
  }

  @Test
  void theHookDecidesWhatReadersAreSaidToSeeAndWhichSnapshotsStay() throws IOException {
    AfterCommit hook = new Lagging(System.currentTimeMillis());
    TableOwner ledger = local.owner(1, table, null, FIRST, hook);
    local.commit(ledger, table, 1, Map.of("c", 1));

    assertThat(ledger.afterCommit()).contains(hook);
    assertThat(ledger.standing().offsets()).containsExactly(2L);
    assertThat(ledger.standing().shownOffsets()).containsExactly(1L);

    local.pass(Duration.ofHours(2));
    ledger.maintenance().get(0).finish();
    assertThat(local.load(table).snapshots()).hasSize(2);
    ownerOfJob(1).maintenance().get(0).finish();
    assertThat(local.load(table).snapshots()).as("with no hook").hasSize(1);
  }
}
