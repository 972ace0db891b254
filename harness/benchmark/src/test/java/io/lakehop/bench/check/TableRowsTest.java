package io.lakehop.bench.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.iceberg.parquet.IcebergFiles;
import io.lakehop.iceberg.table.FileNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableRowsTest {
  private Table table;

  @Test
  void aLostRepeatedOrAlteredRowFailsAndAReplacedOneDoesNot(@TempDir Path folder)
      throws IOException {
    table =
        new HadoopTables(new Configuration())
            .create(BenchSchemas.schema(BenchSchemas.ORDERS, true), folder.toString());
    Digest wanted =
        Digest.of(
            Stream.of(order(1, "paid"), order(2, "paid"))
                .mapToLong(row -> Digest.hash(row.size(), i -> row.get(i, Object.class)))
                .toArray());

    table.newAppend().appendFile(file(order(1, "paid"))).commit();
    assertFails(wanted, "has 1 rows, and the source 2");
    table.newAppend().appendFile(file(order(2, "piad"))).commit();
    assertFails(wanted, "other values");
    table.newRowDelta().addDeletes(delete(2)).addRows(file(order(2, "paid"))).commit();
    assertThat(TableRows.inIceberg(table, BenchSchemas.ORDERS, 2).get()).isEqualTo(wanted);
    table.newAppend().appendFile(file(order(2, "paid"))).commit();
    assertFails(wanted, "has 3 rows");
  }

  private void assertFails(Digest wanted, String message) {
    assertThatThrownBy(
            () -> TableRows.inIceberg(table, BenchSchemas.ORDERS, 2).get().mustEqual(wanted, "it"))
        .isInstanceOf(RunFailure.class)
        .hasMessageContaining(message);
  }

  private StructLike order(long id, String status) {
    return GenericRecord.create(table.schema()).copy("id", id, "status", status);
  }

  private DataFile file(StructLike row) throws IOException {
    DataWriter<StructLike> writer =
        IcebergFiles.rows(
            table, FileNames.next(table, ".parquet"), table.schema(), table.spec(), null);
    try (writer) {
      writer.write(row);
    }
    return writer.toDataFile();
  }

  private DeleteFile delete(long id) throws IOException {
    EqualityDeleteWriter<StructLike> writer =
        Parquet.writeDeletes(FileNames.next(table, "-deletes.parquet"))
            .forTable(table)
            .rowSchema(table.schema().select("id"))
            .equalityFieldIds(1)
            .createWriterFunc(InternalWriter::createWriter)
            .buildEqualityWriter();
    try (writer) {
      writer.write(order(id, ""));
    }
    return writer.toDeleteFile();
  }
}
