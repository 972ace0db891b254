package io.lakehop.iceberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.iceberg.storage.HadoopSettings;
import io.lakehop.model.config.HadoopConfig;
import io.lakehop.model.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderCatalogTest {
  private static final TableIdentifier NAME = TableIdentifier.of("db", "t");

  @Test
  void aWriterThatWakesAfterItsVersionWasDeletedCommitsNothing(@TempDir Path folder)
      throws IOException {
    Configuration hadoop =
        HadoopSettings.of(new HadoopConfig(List.of(), new Settings(Map.of())), Map::of);
    try (FolderCatalog catalog =
        new FolderCatalog("lake", Map.of("warehouse", folder.toString()), hadoop)) {
      Table busy =
          catalog.createTable(
              NAME,
              new Schema(Types.NestedField.optional(1, "a", Types.IntegerType.get())),
              PartitionSpec.unpartitioned(),
              Map.of(
                  TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
                  "true",
                  TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
                  "3"));
      TableOperations frozen = ((HasTableOperations) catalog.loadTable(NAME)).operations();
      TableMetadata base = frozen.current();
      Path draft =
          Files.createFile(folder.resolve("db/t/metadata/" + UUID.randomUUID() + ".metadata.json"));

      IntStream.range(0, 10).forEach(commit -> busy.newAppend().commit());

      assertThat(draft).as("the draft of one that froze just before its rename").doesNotExist();
      assertThatThrownBy(
              () ->
                  frozen.commit(
                      base,
                      TableMetadata.buildFrom(base).setProperties(Map.of("late", "true")).build()))
          .isInstanceOf(CommitFailedException.class);
      assertThat(catalog.loadTable(NAME).snapshots()).hasSize(10);
    }
  }
}
