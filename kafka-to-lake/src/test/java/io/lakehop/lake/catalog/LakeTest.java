package io.lakehop.lake.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.contract.config.ConfigReader;
import io.lakehop.contract.config.Part;
import io.lakehop.contract.wire.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LakeTest {
  @Test
  void aTableCanBeRefreshedAndCommittedToAfterManyCommitsOfOthers(@TempDir Path folder)
      throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("lakehop.yaml"),
            "name: a\nlake: {iceberg: {catalog: {type: hadoop, warehouse: .}}}");
    try (Lake lake = new Lake(ConfigReader.read(file, Part.LAKE))) {
      Place place = lake.place(Store.ICEBERG, "db", "t");
      Table busy =
          lake.build(place, new Schema(Types.NestedField.optional(1, "a", Types.IntegerType.get())))
              .withProperties(
                  Map.of(
                      TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
                      "true",
                      TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
                      "1"))
              .create();
      Table idle = lake.load(place);
      Table writer = lake.load(place);
      IntStream.range(0, 5).forEach(commit -> busy.newAppend().commit());

      idle.refresh();
      assertThat(idle.snapshots()).hasSize(5);
      writer.newAppend().commit();
      assertThat(lake.load(place).snapshots()).hasSize(6);
    }
  }
}
