package io.lakehop.iceberg.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.maintenance.LocalMirror;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableChangesTest {
  @TempDir Path folder;

  /** Applies the changes to a copy of the table, and counts them. */
  private static final class Copy implements TableChanges.Listener {
    final Map<String, Integer> rows = new HashMap<>();
    int changes;

    @Override
    public void deleted(StructLike row) {
      assertThat(rows.remove(row.get(0, String.class)))
          .as("the row that has gone")
          .isEqualTo(row.get(1, Integer.class));
      changes++;
    }

    @Override
    public void added(StructLike row) {
      assertThat(rows.put(row.get(0, String.class), row.get(1, Integer.class)))
          .as("the row that was there")
          .isNull();
      changes++;
    }

    @Override
    public void end() {}
  }

  private static ProjectedScan scan(LocalMirror mirror) {
    return ProjectedScan.of(mirror.destination.place(), mirror.load());
  }

  private static TableChanges from(LocalMirror mirror, long position) {
    return new TableChanges(mirror.load(), scan(mirror), position);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aCopyStaysEqualThroughUpdatesCompactionsAndRestarts(int format) throws Exception {
    Random random = new Random(format);
    try (LocalMirror mirror =
        new LocalMirror(folder, "iceberg: {format-version: " + format + "}")) {
      Copy copy = new Copy();
      TableChanges changes = from(mirror, TableChanges.START);
      for (int round = 0; round < 12; round++) {
        int touched = 0;
        for (int commit = random.nextInt(4); commit > 0; commit--) {
          Map<String, Integer> batch = new HashMap<>();
          random
              .ints(40, 0, 300)
              .forEach(
                  key -> batch.put("k" + key, random.nextInt(4) == 0 ? null : random.nextInt()));
          mirror.apply(batch);
          touched += batch.size();
          if (random.nextInt(3) == 0) {
            mirror.compact();
          }
        }
        changes = random.nextBoolean() ? changes : from(mirror, changes.position());
        copy.changes = 0;
        changes.advance(copy);
        assertThat(copy.rows).isEqualTo(mirror.expected);
        assertThat(copy.changes).as("a compaction is no change").isLessThanOrEqualTo(2 * touched);
      }
      assertThat(mirror.load().snapshots()).anyMatch(Committer::isUpkeep);
    }
  }

  @Test
  void aRollbackBringsRowsBack() throws IOException {
    try (LocalMirror mirror = new LocalMirror(folder, "")) {
      mirror.apply(Map.of("a", 1, "b", 2));
      long first = mirror.load().currentSnapshot().snapshotId();
      mirror.apply(Map.of("a", 3, "c", 4));
      Copy copy = new Copy();
      TableChanges changes = from(mirror, TableChanges.START);
      changes.advance(copy);
      mirror.load().manageSnapshots().rollbackTo(first).commit();
      changes.advance(copy);
      assertThat(copy.rows).isEqualTo(Map.of("a", 1, "b", 2));
    }
  }

  @Test
  void anExpiredSnapshotOrAChangedColumnAsksForANewStart() throws IOException {
    try (LocalMirror mirror = new LocalMirror(folder, "")) {
      mirror.apply(Map.of("a", 1));
      long first = mirror.load().currentSnapshot().snapshotId();
      TableChanges planned = from(mirror, TableChanges.START);
      mirror.apply(Map.of("a", 2));
      mirror.load().expireSnapshots().expireSnapshotId(first).commit();
      assertThat(
              RecomputeRequired.reasonIn(
                  catchThrowable(() -> from(mirror, first).advance(new Copy()))))
          .contains("the snapshot of db.t that it had reached has expired");

      mirror.load().updateSchema().addColumn("other", Types.IntegerType.get()).commit();
      planned.advance(new Copy());
      mirror.load().updateSchema().updateColumn("n", Types.LongType.get()).commit();
      assertThat(RecomputeRequired.reasonIn(catchThrowable(() -> planned.advance(new Copy()))))
          .contains("column n of db.t has changed");
    }
  }

  @Test
  void aRowThatIsWrittenAgainAlikeGoesAndComes() throws IOException {
    try (LocalMirror mirror = new LocalMirror(folder, "")) {
      mirror.apply(Map.of("a", 1, "b", 2));
      Copy copy = new Copy();
      TableChanges changes = from(mirror, TableChanges.START);
      changes.advance(copy);
      copy.changes = 0;
      mirror.apply(Map.of("a", 1, "b", 3));
      changes.advance(copy);
      assertThat(copy.rows).isEqualTo(Map.of("a", 1, "b", 3));
      assertThat(copy.changes).isEqualTo(4);
    }
  }
}
