package io.lakehop.hive.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.storage.LocalDisk;
import io.lakehop.model.config.HiveOptions;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HiveFileWriterTest {
  private final Schema schema =
      new Schema(
          Types.NestedField.optional(1, "amount", Types.DecimalType.of(10, 2)),
          Types.NestedField.optional(2, "at", Types.TimestampType.withoutZone()),
          Types.NestedField.optional(3, "note", Types.StringType.get()));
  private final HiveLayout layout = HiveLayout.of(schema, HiveOptions.NONE);

  @Test
  void largeRowGroupsAreCopiedBesideNewRowsAndSmallOnesAreNot(@TempDir java.nio.file.Path dir)
      throws IOException {
    Configuration hadoop = new Configuration();
    hadoop.set("fs.file.impl", LocalDisk.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    HiveFolder folder = new HiveFolder(dir.toString(), hadoop);
    List<String> wanted = new ArrayList<>();
    Path large = fileOf(folder, -30_000, 30_000, wanted);
    Path small = fileOf(folder, 0, 10, new ArrayList<>());

    HiveFileWriter merged = folder.newFile(layout);
    try (merged) {
      write(merged, 40_000, 40_005, wanted);
      assertThat(merged.tryToAppend(large)).isTrue();
      assertThat(merged.tryToAppend(small)).isFalse();
      write(merged, 50_000, 50_005, wanted);
    }

    List<String> read = new ArrayList<>();
    folder.read(
        merged.path(),
        layout.columns(),
        GenericRecord.create(schema),
        row -> read.add(row.toString()));
    assertThat(read).isEqualTo(wanted);
    assertThat(merged.rows()).isEqualTo(60_010);
  }

  private Path fileOf(HiveFolder folder, int from, int to, List<String> written)
      throws IOException {
    try (HiveFileWriter file = folder.newFile(layout)) {
      write(file, from, to, written);
      return file.path();
    }
  }

  private void write(HiveFileWriter file, int from, int to, List<String> written)
      throws IOException {
    StructLike row = GenericRecord.create(schema);
    for (long i = from; i < to; i++) {
      row.set(0, BigDecimal.valueOf(i * 199_999, 2));
      row.set(1, i * 999_999_999_999L);
      row.set(2, i % 3 == 0 ? null : "note " + i % 10);
      file.write(row);
      written.add(row.toString());
    }
  }
}
