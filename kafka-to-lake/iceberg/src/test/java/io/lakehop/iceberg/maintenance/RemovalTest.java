package io.lakehop.iceberg.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.iceberg.LocalLake;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.model.config.UpkeepOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What upkeep deletes, and what it must not. */
class RemovalTest {
  private static final long HOUR = Duration.ofHours(1).toMillis();

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "iceberg: {partition-by: [n, id]}",
        "iceberg: {partition-by: [n], properties: {write.data.path: 'HERE/env=prod'}}",
        "iceberg: {partition-by: [n], properties: {write.object-storage.enabled: true}}"
      })
  void onlyOurOwnLeftoversAreOrphansAndNoneCanBeCommittedAfterwards(String settings)
      throws Exception {
    try (LocalMirror table = new LocalMirror(folder, settings.replace("HERE", folder.toString()))) {
      table.apply(Map.of("a", 1));
      table.apply(Map.of("a", 2));
      Changes late = table.write(Map.of("b c/%", 1));
      Path orphan = LocalLake.fileOf(late);
      String name = orphan.getFileName().toString();
      Path metadata = folder.resolve("db/t/metadata");
      List<Path> foreign =
          List.of(
              Files.copy(orphan, orphan.resolveSibling("00000-0-spark.parquet")),
              Files.copy(orphan, orphan.resolveSibling(name + ".backup")),
              Files.copy(orphan, orphan.resolveSibling(name.replace(".parquet", "-copy.parquet"))),
              Files.copy(
                  orphan, Files.createDirectory(orphan.resolveSibling("saved")).resolve(name)),
              Files.copy(
                  orphan,
                  Files.createDirectory(orphan.resolveSibling("saved=monday")).resolve(name)),
              Files.copy(
                  orphan, orphan.resolveSibling(name.replaceFirst("-\\w{8}-", "-0ther0ne-"))),
              Files.copy(
                  metadata.resolve("v1.metadata.json"), metadata.resolve("backup.metadata.json")));
      Path manifestList =
          Path.of(table.load().currentSnapshot().manifestListLocation().replace("file:", ""));
      Path lostList =
          Files.copy(
              manifestList, Path.of(manifestList.toString().replaceFirst("snap-\\d+", "snap-1")));
      Path superseded = metadata.resolve("v1.metadata.json");

      IntStream.range(0, 25)
          .forEach(n -> table.load().updateProperties().set("n", "" + n).commit());

      Thread.sleep(20);
      long before = System.currentTimeMillis();
      Changes pending = table.write(Map.of("c", 1));

      new OrphanFiles(table.load(), before).remove(table.access(), Set.of());
      MetadataVersions.trim(table.load(), before - HOUR);
      assertThat(superseded).as("an engine may have it open").exists();
      MetadataVersions.trim(table.load(), before);

      assertThat(orphan).doesNotExist();
      assertThat(superseded).doesNotExist();
      assertThat(lostList).doesNotExist();
      assertThat(foreign).allMatch(Files::exists);
      Snapshot oldest = table.load().snapshots().iterator().next();
      assertThat(IcebergGenerics.read(table.load()).useSnapshot(oldest.snapshotId()).build())
          .hasSize(1);
      assertThatThrownBy(() -> table.commit(late)).hasMessageContaining("count as orphans");
      table.committer.close();
      table.commit(pending);
      table.expected.put("c", 1);
      table.assertRight();
    }
  }

  @Test
  void snapshotsGoByTheirCountAndByHowLongAgoTheyWereReplaced() throws IOException {
    try (LocalMirror mirror =
        new LocalMirror(
            folder, "upkeep: {keep-history: 1h, keep-snapshots: 3, erase-deleted-within: 10h}")) {
      List<Long> ids = new ArrayList<>();
      for (int n = 0; n < 6; n++) {
        mirror.apply(Map.of("a", n));
        ids.add(mirror.load().currentSnapshot().snapshotId());
      }
      Table table = mirror.load();
      table.manageSnapshots().createTag("mine", ids.get(1)).commit();
      table.newAppend().toBranch("audit").commit();
      table.newAppend().toBranch("audit").commit();
      AppendFiles staging = table.newAppend().stageOnly();
      long staged = staging.apply().snapshotId();
      staging.commit();
      UpkeepOptions options = mirror.destination.options().upkeep();
      long now = System.currentTimeMillis();

      assertThat(new SnapshotExpiry(table, options, now).isDue()).isFalse();
      assertThat(new SnapshotExpiry(table, options, now + 2 * HOUR).expired())
          .containsExactlyInAnyOrder(ids.get(0), ids.get(2));
      assertThat(new SnapshotExpiry(table, options, now + 6 * HOUR).expired())
          .containsExactlyInAnyOrder(ids.get(0), ids.get(2), ids.get(3), ids.get(4), staged);

      ExpiredFiles files = new ExpiredFiles();
      new SnapshotExpiry(table, options, now + 6 * HOUR).run(files, true);
      files.deleteDue(mirror.load(), now + 6 * HOUR);
      mirror.assertRight();
      try (Stream<Path> data = Files.list(folder.resolve("db/t/data"))) {
        assertThat(data).as("the current file and the tag's").hasSize(2);
      }
    }
  }

  @Test
  void byDefaultFilesOutliveTheirSnapshotByTwoHoursThroughARestartAndASweep() throws IOException {
    try (LocalMirror mirror = new LocalMirror(folder, "upkeep: {keep-snapshots: 1}")) {
      mirror.apply(Map.of("a", 1));
      Table query = Rebuild.frozen(mirror.lake.load(mirror.destination.place()));
      Path file = Path.of(mirror.files().get(0).file().location().replace("file:", ""));
      mirror.apply(Map.of("a", 2));
      long expiredAt = System.currentTimeMillis() + HOUR;
      new SnapshotExpiry(mirror.load(), mirror.destination.options().upkeep(), expiredAt)
          .run(new ExpiredFiles(), true);
      assertThat(mirror.load().snapshots()).hasSize(1);

      ExpiredFiles restarted = new ExpiredFiles();
      new OrphanFiles(mirror.load(), expiredAt)
          .remove(mirror.access(), restarted.names(mirror.load()));
      restarted.deleteDue(mirror.load(), expiredAt + 2 * HOUR - 1);
      assertThat(IcebergGenerics.read(query).build())
          .singleElement()
          .matches(row -> row.getField("n").equals(1));

      restarted.deleteDue(mirror.load(), expiredAt + 3 * HOUR);
      assertThat(file).doesNotExist();
      assertThat(new ExpiredFiles().names(mirror.load())).isEmpty();
      mirror.assertRight();
    }
  }

  @Test
  void aSnapshotThatWasCurrentForLongStaysForItsReaders() throws Exception {
    try (LocalMirror mirror =
        new LocalMirror(folder, "upkeep: {keep-history: 1h, keep-snapshots: 1}")) {
      mirror.apply(Map.of("a", 1));
      Thread.sleep(5);
      mirror.apply(Map.of("a", 2));
      long replacedAt = mirror.load().currentSnapshot().timestampMillis();
      UpkeepOptions options = mirror.destination.options().upkeep();
      assertThat(new SnapshotExpiry(mirror.load(), options, replacedAt + HOUR).expired()).isEmpty();
      assertThat(new SnapshotExpiry(mirror.load(), options, replacedAt + HOUR + 1).expired())
          .hasSize(1);
      assertThat(
              new SnapshotExpiry(mirror.load(), options, replacedAt + 9 * HOUR, replacedAt)
                  .expired())
          .as("while a derived table has yet to read on from it")
          .isEmpty();
      assertThat(
              new SnapshotExpiry(mirror.load(), options, replacedAt + 9 * HOUR, replacedAt + 1)
                  .expired())
          .hasSize(1);
      assertThat(
              new SnapshotExpiry(
                      mirror.load(), options, replacedAt + options.erasure().toMillis(), replacedAt)
                  .expired())
          .as("erasure comes first")
          .hasSize(1);
    }
  }
}
