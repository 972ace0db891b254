package io.lakehop.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lakehop.iceberg.Configs;
import io.lakehop.iceberg.storage.HadoopSettings;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.HadoopConfig;
import io.lakehop.model.config.Settings;
import io.lakehop.model.config.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.hadoop.HadoopTableOperations;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.LockManagers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LakeTest {
  @Test
  void aSiteFileThatIsNoXmlIsNamedByItsLineAndNeverQuoted() {
    byte[] text =
        "<configuration>\n<property><value>a&hush</value></property></configuration>"
            .getBytes(UTF_8);
    HadoopConfig config =
        new HadoopConfig(
            List.of(new HadoopConfig.SiteFile("core-site.xml", text)), new Settings(Map.of()));
    assertThatThrownBy(() -> HadoopSettings.of(config, Map::of))
        .hasMessageContaining("core-site.xml line 2")
        .hasMessageNotContaining("hush")
        .hasNoCause();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitThatLandsButIsReportedAsFailedLeavesTheTableWhole(
      boolean timedOut, @TempDir Path folder) {
    Configuration hadoop =
        HadoopSettings.of(new HadoopConfig(List.of(), new Settings(Map.of())), Map::of);
    Table plain =
        new HadoopTables(hadoop)
            .create(
                new Schema(Types.NestedField.optional(1, "a", Types.IntegerType.get())),
                folder.toString());
    TableOperations losingAnswers =
        new HadoopTableOperations(
            new org.apache.hadoop.fs.Path(folder.toString()),
            plain.io(),
            hadoop,
            LockManagers.defaultLockManager()) {
          @Override
          public void commit(TableMetadata base, TableMetadata metadata) {
            super.commit(base, metadata);
            throw new CommitFailedException(
                timedOut ? new IOException("timed out") : null, "no answer");
          }
        };
    Transaction transaction =
        new BaseTable(new ReloadingOperations(losingAnswers, () -> plain), "t").newTransaction();
    transaction.newAppend().validateWith(history -> !history.iterator().hasNext()).commit();

    assertThat(
            catchThrowable(transaction::commitTransaction) instanceof CommitStateUnknownException)
        .isEqualTo(timedOut);
    plain.refresh();
    assertThat(plain.snapshots()).hasSize(1);
    assertThat(plain.io().newInputFile(plain.currentSnapshot().manifestListLocation()).exists())
        .isTrue();
  }

  @Test
  void aTableCanBeRefreshedAndCommittedToAfterManyCommitsOfOthers(@TempDir Path folder)
      throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("lakehop.yaml"),
            "name: a\nlake: {iceberg: {catalog: {type: hadoop, warehouse: .}}}");
    try (Lake lake = Configs.lake(ConfigReader.read(file, ConfigPart.LAKE))) {
      LakeTableId place = lake.place(Store.ICEBERG, "db", "t");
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
