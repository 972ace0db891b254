package io.lakehop.iceberg.changes;

import io.lakehop.iceberg.table.LakeTableId;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/** The columns of an Iceberg table that a query reads, as they were when it was planned. */
public record ProjectedScan(LakeTableId place, String tableUuid, List<Types.NestedField> columns)
    implements Serializable {

  public static ProjectedScan of(LakeTableId place, Table table) {
    return new ProjectedScan(place, table.uuid().toString(), List.copyOf(table.schema().columns()));
  }

  public ProjectedScan project(int[] positions) {
    return new ProjectedScan(
        place, tableUuid, IntStream.of(positions).mapToObj(columns::get).toList());
  }

  Schema schema() {
    return new Schema(columns);
  }

  /** Throws unless the table still has each column, under the same name and with the same type. */
  void checkFits(Table table) {
    if (!table.uuid().toString().equals(tableUuid)) {
      throw RecomputeRequired.because(place + " was created again");
    }
    for (Types.NestedField planned : columns) {
      Types.NestedField now = table.schema().asStruct().field(planned.name());
      if (now == null || !describe(now).equals(describe(planned))) {
        throw RecomputeRequired.because(
            "column %s of %s has changed".formatted(planned.name(), place));
      }
    }
  }

  /** A fingerprint. State that was computed from one scan is valid for any scan with the same. */
  public String identity() {
    return tableUuid + columns.stream().map(ProjectedScan::describe).toList();
  }

  private static String describe(Types.NestedField field) {
    return field.fieldId() + " " + field.name() + " " + field.type() + " " + field.isOptional();
  }
}
