package io.lakehop.hive.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.hive.files.FileColumns;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.files.HiveLayout;
import io.lakehop.hive.publish.PublishedState.Partition;
import io.lakehop.hive.publish.PublishedState.Replaced;
import io.lakehop.iceberg.storage.LocalDisk;
import io.lakehop.model.config.HiveOptions;
import io.lakehop.model.config.PartitionField;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PublishedStateFileTest {
  private static final PublishedState STATE =
      new PublishedState(
          1,
          "b",
          2,
          7,
          3,
          List.of(5L, 6L),
          Set.of("p"),
          List.of(
              new Partition(
                  List.of("a/b"),
                  "p=a%2Fb",
                  "_lakehop/versions/v/p=a%2Fb",
                  10,
                  2,
                  "digest",
                  1_700_000_000_000L,
                  true,
                  List.of("new.parquet"),
                  PublishedState.Step.SHOW,
                  false)),
          List.of(
              new Replaced(List.of("a/b"), "p=a%2Fb", "p=a%2Fb", List.of("old.parquet"), 9, true)),
          null);

  /** Tables outlive releases: these bytes must always read as this state. */
  @Test
  void readsFormatOneAndNoLaterOne() throws IOException {
    try (InputStream stored =
        Files.newInputStream(Path.of("src/test/resources/published-format-1.json"))) {
      assertThat(PublishedStateFile.parse(stored)).isEqualTo(STATE);
    }
    assertThatThrownBy(
            () ->
                PublishedStateFile.parse(
                    new ByteArrayInputStream("{\"format\": 2}".getBytes(UTF_8))))
        .hasMessageContaining("Upgrade Lakehop");
  }

  @Test
  void aStateOfTheFirstReleaseAsksForItsFilesToBeLaidOutAnew() {
    Schema rows =
        new Schema(
            Types.NestedField.optional(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "p", Types.StringType.get()),
            Types.NestedField.optional(3, "name", Types.StringType.get()));
    for (String level : List.of("p", "name")) {
      HiveLayout layout =
          HiveLayout.of(
              rows,
              HiveOptions.partitionedBy(
                  List.of(
                      new HiveOptions.Level(
                          level,
                          new PartitionField(PartitionField.Transform.IDENTITY, level, 0)))));
      assertThat(STATE.fits(FileColumns.of(layout), layout))
          .as("partitioned by %s", level)
          .isEqualTo(level.equals("name"));
    }
    assertThat(
            new Partition(
                    List.of(),
                    "",
                    "",
                    1,
                    1,
                    "",
                    0,
                    false,
                    List.of(),
                    PublishedState.Step.NONE,
                    false)
                .isAway())
        .as("the files of a table with no partitions, beside _lakehop")
        .isTrue();
  }

  @Test
  void aSecondPublisherIsFencedButTheLedgersOwnCommitsAreNot(@TempDir Path folder)
      throws IOException {
    Configuration hadoop = new Configuration();
    hadoop.set("fs.file.impl", LocalDisk.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    HadoopTables tables = new HadoopTables(hadoop);
    String location = folder.resolve("ledger").toString();
    Table ledger =
        tables.create(
            new Schema(Types.NestedField.optional(1, "a", Types.IntegerType.get())), location);
    HiveFolder files = new HiveFolder(folder.toString(), hadoop);
    PublishedStateFile first = new PublishedStateFile(tables.load(location), files);
    PublishedStateFile second = new PublishedStateFile(tables.load(location), files);

    ledger.newAppend().commit();
    first.write(STATE);
    assertThatThrownBy(() -> second.write(PublishedState.NOTHING))
        .isInstanceOf(PublishedStateFile.Overtaken.class);
    assertThat(second.refresh()).isTrue();
    assertThat(second.state()).isEqualTo(STATE);
  }
}
