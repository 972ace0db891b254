package io.lakehop.iceberg.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.LocalLake;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.table.TableFiles;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.model.position.Input;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;

/** A real mirror of keys and numbers in a local catalog, and what it should hold. */
public final class LocalMirror implements AutoCloseable {
  final Lake lake;
  public final Destination destination;
  final Committer committer;
  public final Map<String, Integer> expected = new HashMap<>();
  private final Path folder;
  private long offset;

  /** What others do to the table meanwhile. */
  interface Interference {
    void run() throws IOException;
  }

  public LocalMirror(Path folder, String settings) {
    LocalLake local = new LocalLake(folder, settings);
    Input input = LocalLake.input("first");
    this.folder = folder;
    this.lake = local.lake;
    this.destination = local.mirror(LocalLake.V1);
    this.committer =
        new Committer(local.prepare(destination, input), destination, input, folder, 1);
  }

  /** As another engine sees it. */
  public Table load() {
    return lake.find(destination.place()).orElseThrow();
  }

  Compaction compaction(CommitterAccess access) {
    return new Compaction(
        destination,
        access,
        () -> Optional.of(lake.load(destination.place())),
        InstantSource.system());
  }

  /** Merges all that upkeep would. */
  public void compact() throws IOException, InterruptedException {
    Compaction compaction = compaction(access());
    for (boolean more = true; more; ) {
      more = compaction.step(load(), false);
    }
  }

  /**
   * Access to the committer that lets others act before each turn, and before each slice of a
   * compaction's keys is moved.
   */
  CommitterAccess access(Interference beforeTurn, Interference beforeSettling) {
    return new CommitterAccess() {
      @Override
      public <T> Optional<T> turn(Work<T> work) throws IOException {
        beforeTurn.run();
        committer.begin();
        return Optional.of(work.run(committer));
      }

      @Override
      public void settle() throws IOException {
        do {
          beforeSettling.run();
        } while (committer.settle());
      }
    };
  }

  CommitterAccess access() {
    return access(() -> {}, () -> {});
  }

  /** Writes files for changes, in which null is a delete. */
  Changes write(Map<String, Integer> changes) throws IOException {
    return LocalLake.write(destination, committer.table(), changes);
  }

  void commit(Changes batch) throws IOException {
    List<Long> from = committer.begin().orElseThrow();
    committer.stage(batch);
    committer.finish(from, List.of(++offset), Map.of());
  }

  public void apply(Map<String, Integer> changes) throws IOException {
    commit(write(changes));
    changes.forEach((id, n) -> expected.compute(id, (same, old) -> n));
  }

  /** Keys that differ only after their eighth byte. */
  public static Map<String, Integer> rows(IntStream numbers, Integer value) {
    Map<String, Integer> rows = new HashMap<>();
    numbers.forEach(number -> rows.put("customer-" + number, value));
    return rows;
  }

  void assertRight() throws IOException {
    Map<String, Object> found = LocalLake.rows(load(), "n");
    assertThat(found.equals(expected)).as("it has the rows that it should").isTrue();
    assertThat(StoredOffsets.liveRows(load())).isEqualTo(expected.size());
  }

  List<FileScanTask> files() throws IOException {
    return TableFiles.plan(load().newScan());
  }

  @Override
  public void close() throws IOException {
    committer.close();
    lake.close();
  }
}
