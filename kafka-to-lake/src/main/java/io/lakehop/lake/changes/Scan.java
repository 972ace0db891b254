package io.lakehop.lake.changes;

import io.lakehop.lake.catalog.Place;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/** The columns that a query reads of an Iceberg table, as they were when it was planned. */
public record Scan(Place place, String tableUuid, List<Types.NestedField> columns)
    implements Serializable {

  public static Scan of(Place place, Table table) {
    return new Scan(place, table.uuid().toString(), List.copyOf(table.schema().columns()));
  }

  Scan project(int[] positions) {
    return new Scan(place, tableUuid, IntStream.of(positions).mapToObj(columns::get).toList());
  }

  Schema schema() {
    return new Schema(columns);
  }

  /** Throws unless the table still has each column, under the same name and with the same type. */
  void checkFits(Table table) {
    if (!table.uuid().toString().equals(tableUuid)) {
      throw StartOver.because(place + " was created again");
    }
    for (Types.NestedField planned : columns) {
      Types.NestedField now = table.schema().asStruct().field(planned.name());
      if (now == null || !describe(now).equals(describe(planned))) {
        throw StartOver.because("column %s of %s has changed".formatted(planned.name(), place));
      }
    }
  }

  /** Text that differs whenever what was computed from one scan can't go on with another. */
  public String identity() {
    return tableUuid + columns.stream().map(Scan::describe).toList();
  }

  private static String describe(Types.NestedField field) {
    return field.fieldId() + " " + field.name() + " " + field.type() + " " + field.isOptional();
  }
}
