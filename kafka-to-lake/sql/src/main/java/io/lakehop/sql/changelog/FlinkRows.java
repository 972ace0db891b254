package io.lakehop.sql.changelog;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Converts Iceberg's internal values and types to Flink's. */
public final class FlinkRows {
  private FlinkRows() {}

  /** {@code columns} describes the row. */
  public static RowData of(StructLike row, List<Types.NestedField> columns) {
    GenericRowData data = new GenericRowData(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      Object value = row.get(i, Object.class);
      data.setField(i, cell(columns.get(i).type(), value));
    }
    return data;
  }

  private static @Nullable Object cell(Type type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.typeId()) {
      case STRING -> StringData.fromString(value.toString());
      case BINARY -> ByteBuffers.toByteArray((ByteBuffer) value);
      case DECIMAL ->
          DecimalData.fromBigDecimal(
              (BigDecimal) value,
              ((Types.DecimalType) type).precision(),
              ((Types.DecimalType) type).scale());
      case TIMESTAMP ->
          TimestampData.fromEpochMillis(
              Math.floorDiv((long) value, 1000), Math.floorMod((long) value, 1000) * 1000);
      case STRUCT -> of((StructLike) value, type.asStructType().fields());
      case LIST ->
          new GenericArrayData(
              ((List<?>) value)
                  .stream().map(item -> cell(type.asListType().elementType(), item)).toArray());
      case MAP -> {
        Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
        ((Map<?, ?>) value)
            .forEach(
                (key, item) ->
                    entries.put(
                        cell(type.asMapType().keyType(), key),
                        cell(type.asMapType().valueType(), item)));
        yield new GenericMapData(entries);
      }
      default -> value;
    };
  }

  /**
   * A table for a catalog that brings its own factory. It has no primary key, so that Flink does
   * not rely on the order of a key's changes.
   */
  public static CatalogTable.Builder table(List<Types.NestedField> columns) {
    return CatalogTable.newBuilder()
        .schema(
            org.apache.flink.table.api.Schema.newBuilder()
                .fromRowDataType(TypeConversions.fromLogicalToDataType(type(columns)))
                .build())
        .options(Map.of("connector", SourceFactory.NAME));
  }

  public static TypeInformation<RowData> typeInfo(List<Types.NestedField> columns) {
    return InternalTypeInfo.of(type(columns));
  }

  public static RowType type(List<Types.NestedField> columns) {
    return FlinkSchemaUtil.convert(new Schema(columns));
  }
}
