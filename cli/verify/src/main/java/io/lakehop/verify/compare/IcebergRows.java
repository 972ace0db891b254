package io.lakehop.verify.compare;

import io.lakehop.iceberg.table.Keeps;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Reads the given snapshot of a table, or else its latest, with Iceberg's own reader. It leaves out
 * deleted rows and past versions that the table keeps.
 */
record IcebergRows(Table table, TableSchema schema, OptionalLong snapshot, Expression filter)
    implements RowSource {

  IcebergRows(Table table, TableSchema schema, OptionalLong snapshot) {
    this(table, schema, snapshot, Expressions.alwaysTrue());
  }

  @Override
  public void scan(Consumer<TextRow> each) throws IOException {
    table.refresh();
    List<Types.NestedField> fields =
        new ArrayList<>(TableLayout.fieldsOf(table.schema(), schema, schema.columns()));
    int width = fields.size();
    fields.add(MetadataColumns.FILE_PATH);
    int[] key = schema.keyPositions();
    IcebergGenerics.ScanBuilder scan = IcebergGenerics.read(table).where(filter);
    snapshot.ifPresent(scan::useSnapshot);
    Keeps.of(table)
        .endColumn()
        .ifPresent(
            end -> {
              fields.add(table.schema().findField(end));
              scan.where(Expressions.isNull(end));
            });
    try (CloseableIterable<Record> records =
        scan.project(new Schema(fields)).reuseContainers().build()) {
      for (Record record : records) {
        @Nullable String[] cells = new String[width];
        for (int i = 0; i < width; i++) {
          Object value = record.get(i);
          cells[i] = value == null ? null : text(narrowed(value, schema.columns().get(i)));
        }
        each.accept(TextRow.of(cells, key, record.get(width).toString()));
      }
    } catch (NotFoundException e) {
      throw new TableProblem(
          ProblemCode.DAMAGED_MIRROR,
          "A file of its lake table is gone (%s). If reading it took longer than upkeep's keep-history, raise that. If not, run %s with --rebuild."
              .formatted(Causes.summary(e), schema.table().resyncCommand()));
    }
  }

  /** Undoes the widening of a FLOAT column, which users may have promoted to double. */
  private static Object narrowed(Object value, Column column) {
    return column.type().kind() == ValueType.Kind.FLOAT
            && value instanceof Double wide
            && wide.equals((double) wide.floatValue())
        ? (Object) wide.floatValue()
        : value;
  }

  /** The text that is compared. Distinct values of a type, floats too, get distinct text. */
  static String text(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof OffsetDateTime instant) {
      return instant.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime().toString();
    }
    if (value instanceof ByteBuffer buffer) {
      return text(ByteBuffers.toByteArray(buffer));
    }
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString();
  }
}
