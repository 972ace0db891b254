package io.lakehop.iceberg.catalog;

import static io.lakehop.iceberg.LocalLake.ID;
import static io.lakehop.iceberg.LocalLake.V1;
import static io.lakehop.iceberg.LocalLake.V2;
import static io.lakehop.iceberg.LocalLake.column;
import static io.lakehop.iceberg.LocalLake.input;
import static io.lakehop.iceberg.LocalLake.rows;
import static io.lakehop.iceberg.LocalLake.schema;
import static io.lakehop.iceberg.table.ForwardingOperations.operationsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.iceberg.LocalLake;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.write.NewFile;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Input;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableProvisionerTest {
  private static final Input FIRST = input("first");

  @TempDir Path folder;
  private LocalLake local;
  private Destination table;

  @BeforeEach
  void open() {
    configure("");
  }

  @AfterEach
  void close() {
    local.close();
  }

  private void configure(String settings) {
    Quietly.close(local);
    local = new LocalLake(folder, settings);
    table = local.mirror(V1);
  }

  private void mirrorOneRow() throws IOException {
    local.commit(local.own(table, FIRST), table, 0, Map.of("a", 1));
  }

  private void createAsAUser(Map<String, Integer> rows) throws IOException {
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "id", Types.StringType.get()),
            Types.NestedField.optional(2, "n", Types.IntegerType.get()),
            Types.NestedField.required(3, "theirs", Types.IntegerType.get()));
    Table theirs = local.lake.build(table.place(), schema).create();
    for (NewFile file : local.write(table, rows).files()) {
      theirs.newAppend().appendFile(file.file()).commit();
    }
  }

  private String metadataFile() {
    return operationsOf(local.load(table)).current().metadataFileLocation();
  }

  private void assertRefused(Destination wanted, Input input, ProblemCode code) {
    String before = metadataFile();
    assertThatThrownBy(() -> local.prepare(wanted, input))
        .isInstanceOfSatisfying(
            TableProblem.class, refusal -> assertThat(refusal.problem().code()).isEqualTo(code));
    assertThat(metadataFile()).as("a refusal changes nothing").isEqualTo(before);
  }

  @Test
  void aNewTableGetsItsKeyItsPartitioningItsOwnerAndItsFirstOffsets() {
    configure("iceberg: {partition-by: [n], format-version: 3}");
    assertThat(new TableProvisioner(local.lake).findOwn(table)).isEmpty();
    local.prepare(table, FIRST);

    Table made = local.load(table);
    assertThat(made.schema().identifierFieldNames()).containsExactly("id");
    assertThat(made.spec().fields()).extracting(field -> field.name()).containsExactly("n");
    assertThat(TableUtil.formatVersion(made)).isEqualTo(3);
    assertThat(made.properties()).containsEntry(Ownership.OWNER, "test");
    assertThat(StoredOffsets.read(made, FIRST)).contains(List.of(0L));
  }

  @Test
  void theSameInputContinuesWithNoCommit() throws IOException {
    mirrorOneRow();
    String before = metadataFile();

    assertThat(StoredOffsets.read(local.prepare(table, FIRST), FIRST)).contains(List.of(1L));
    assertThat(metadataFile()).isEqualTo(before);
  }

  @Test
  void aNewPartitioningKeepsTheRowsAndTheOffsets() throws IOException {
    mirrorOneRow();
    configure("iceberg: {partition-by: [n]}");

    assertThat(StoredOffsets.read(local.prepare(table, FIRST), FIRST)).contains(List.of(1L));
    assertThat(local.load(table).spec().isPartitioned()).isTrue();
    assertThat(rows(local.load(table), "n")).isEqualTo(Map.of("a", 1));
  }

  @Test
  void aNewGenerationStartsARebuildBehindTheOldRows() throws IOException {
    mirrorOneRow();
    Table build = local.prepare(table, input("second"));

    assertThat(Rebuild.isUnderWay(build)).isTrue();
    assertThat(StoredOffsets.read(build, input("second"))).contains(List.of(0L));
    assertThat(rows(build, "n")).isEmpty();
    assertThat(rows(local.load(table), "n")).isEqualTo(Map.of("a", 1));

    new TableProvisioner(local.lake).abandonBuild(table);
    assertThat(StoredOffsets.read(local.lake.load(table.place()), FIRST)).contains(List.of(1L));
  }

  @Test
  void aChangelogsRowsAreNeverDiscarded() throws IOException {
    Destination changelog = local.destination("t", "test", Mode.CHANGELOG, V1);
    local.commit(local.own(changelog, FIRST), changelog, 0, Map.of("a", 1));

    assertRefused(changelog, input("second"), ProblemCode.UNFIT_LAKE_TABLE);
    assertRefused(table, FIRST, ProblemCode.UNFIT_LAKE_TABLE);
  }

  @Test
  void anotherPipelinesTableIsRefused() throws IOException {
    mirrorOneRow();
    assertRefused(
        local.destination("t", "another", Mode.MIRROR, V1), FIRST, ProblemCode.FOREIGN_TABLE);
  }

  @Test
  void aUsersEmptyTableIsTakenOverWithItsOwnColumns() throws IOException {
    createAsAUser(Map.of());
    local.prepare(table, FIRST);

    assertThat(local.load(table).properties()).containsEntry(Ownership.OWNER, "test");
    assertThat(local.load(table).schema().findField("theirs").isOptional()).isTrue();
  }

  @Test
  void aUsersRowsAreReplacedOnlyByAdoptionWhichTagsThem() throws IOException {
    createAsAUser(Map.of("theirs", 1));
    long theirs = local.load(table).currentSnapshot().snapshotId();
    assertRefused(table, FIRST, ProblemCode.FOREIGN_TABLE);

    configure("adopt: true");
    local.prepare(table, FIRST);
    assertThat(rows(local.load(table), "n")).isEmpty();
    assertThat(local.load(table).snapshot("before-adopt-1").snapshotId()).isEqualTo(theirs);
  }

  @Test
  void aRenamedColumnKeepsItsValuesAndANewOneWithItsNameDoesNotGetThem() throws IOException {
    mirrorOneRow();
    TableSchema next =
        schema(2, column(3, "n", ValueType.Kind.INT), ID, column(2, "wider", ValueType.Kind.LONG));
    Table evolved = local.prepare(local.mirror(next, V1), input("first", 2, null));

    assertThat(Rebuild.isUnderWay(evolved)).isFalse();
    assertThat(local.load(table).schema().columns())
        .extracting(Types.NestedField::name)
        .containsExactly("n", "id", "wider");
    assertThat(rows(local.load(table), "wider")).isEqualTo(Map.of("a", 1L));
    assertThat(rows(local.load(table), "n")).containsEntry("a", null);
  }

  @Test
  void aTypeChangeThatIcebergForbidsStartsARebuild() throws IOException {
    mirrorOneRow();
    TableSchema next = schema(2, ID, column(2, "n", ValueType.Kind.STRING));
    Table build = local.prepare(local.mirror(next, V1), input("first", 2, null));

    assertThat(build.schema().findType("n")).isEqualTo(Types.StringType.get());
    assertThat(rows(local.load(table), "n")).isEqualTo(Map.of("a", 1));
  }

  @Test
  void aRunThatKnowsOnlyAnEarlierSchemaVersionIsRefused() {
    local.prepare(local.mirror(V2, V1), input("first", 2, null));
    assertRefused(table, FIRST, ProblemCode.FOREIGN_TABLE);
  }
}
