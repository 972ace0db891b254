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
    public void gone(StructLike row) {
      assertThat(rows.remove(row.get(0, String.class)))
          .as("the row that has gone")
          .isEqualTo(row.get(1, Integer.class));
      changes++;
    }

    @Override
    public void come(StructLike row) {
      assertThat(rows.put(row.get(0, String.class), row.get(1, Integer.class)))
          .as("the row that was there")
          .isNull();
      changes++;
    }

    @Override
    public void end() {}
  }

  private static ProjectedScan scan(LocalMirror kept) {
    return ProjectedScan.of(kept.destination.place(), kept.load());
  }

  private static TableChanges from(LocalMirror kept, long position) {
    return new TableChanges(kept.load(), scan(kept), position);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aCopyStaysEqualThroughUpdatesCompactionsAndRestarts(int format) throws Exception {
    Random random = new Random(format);
    try (LocalMirror kept = new LocalMirror(folder, "iceberg: {format-version: " + format + "}")) {
      Copy copy = new Copy();
      TableChanges changes = from(kept, TableChanges.START);
      for (int round = 0; round < 12; round++) {
        int touched = 0;
        for (int commit = random.nextInt(4); commit > 0; commit--) {
          Map<String, Integer> batch = new HashMap<>();
          random
              .ints(40, 0, 300)
              .forEach(
                  key -> batch.put("k" + key, random.nextInt(4) == 0 ? null : random.nextInt()));
          kept.apply(batch);
          touched += batch.size();
          if (random.nextInt(3) == 0) {
            kept.compact();
          }
        }
        changes = random.nextBoolean() ? changes : from(kept, changes.position());
        copy.changes = 0;
        changes.advance(copy);
        assertThat(copy.rows).isEqualTo(kept.expected);
        assertThat(copy.changes).as("a compaction is no change").isLessThanOrEqualTo(2 * touched);
      }
      assertThat(kept.load().snapshots()).anyMatch(Committer::isUpkeep);
    }
  }

  @Test
  void aRollbackBringsRowsBack() throws IOException {
    try (LocalMirror kept = new LocalMirror(folder, "")) {
      kept.apply(Map.of("a", 1, "b", 2));
      long first = kept.load().currentSnapshot().snapshotId();
      kept.apply(Map.of("a", 3, "c", 4));
      Copy copy = new Copy();
      TableChanges changes = from(kept, TableChanges.START);
      changes.advance(copy);
      kept.load().manageSnapshots().rollbackTo(first).commit();
      changes.advance(copy);
      assertThat(copy.rows).isEqualTo(Map.of("a", 1, "b", 2));
    }
  }

  @Test
  void anExpiredSnapshotOrAChangedColumnAsksForANewStart() throws IOException {
    try (LocalMirror kept = new LocalMirror(folder, "")) {
      kept.apply(Map.of("a", 1));
      long first = kept.load().currentSnapshot().snapshotId();
      TableChanges planned = from(kept, TableChanges.START);
      kept.apply(Map.of("a", 2));
      kept.load().expireSnapshots().expireSnapshotId(first).commit();
      assertThat(
              RecomputeRequired.reasonIn(
                  catchThrowable(() -> from(kept, first).advance(new Copy()))))
          .contains("the snapshot of db.t that it had reached has expired");

      kept.load().updateSchema().addColumn("other", Types.IntegerType.get()).commit();
      planned.advance(new Copy());
      kept.load().updateSchema().updateColumn("n", Types.LongType.get()).commit();
      assertThat(RecomputeRequired.reasonIn(catchThrowable(() -> planned.advance(new Copy()))))
          .contains("column n of db.t has changed");
    }
  }

  @Test
  void aRowThatIsWrittenAgainAlikeGoesAndComes() throws IOException {
    try (LocalMirror kept = new LocalMirror(folder, "")) {
      kept.apply(Map.of("a", 1, "b", 2));
      Copy copy = new Copy();
      TableChanges changes = from(kept, TableChanges.START);
      changes.advance(copy);
      copy.changes = 0;
      kept.apply(Map.of("a", 1, "b", 3));
      changes.advance(copy);
      assertThat(copy.rows).isEqualTo(Map.of("a", 1, "b", 3));
      assertThat(copy.changes).isEqualTo(4);
    }
  }
}
