package io.lakehop.kafka.protocol;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** Converts a table's schema to Avro and back. Avro limits names, so MySQL's go in properties. */
final class AvroSchemas {
  private AvroSchemas() {}

  static Schema toAvro(TableSchema table) {
    List<Schema.Field> fields = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (Column column : table.columns()) {
      String name = avroName(column.name());
      while (!taken.add(name)) {
        name += "_";
      }
      Schema type = toAvro(column.type());
      Schema.Field field =
          table.key().contains(column.name())
              ? new Schema.Field(name, type)
              : new Schema.Field(
                  name,
                  Schema.createUnion(Schema.create(Schema.Type.NULL), type),
                  null,
                  JsonProperties.NULL_VALUE);
      field.addProp("field-id", column.id());
      field.addProp("mysql-name", column.name());
      field.addProp("mysql-type", column.mysqlType());
      if (column.charset() != null) {
        field.addProp("mysql-charset", column.charset());
      }
      if (!column.labels().isEmpty()) {
        field.addProp("mysql-labels", column.labels());
      }
      if (column.mask() != null) {
        field.addProp("mask", column.mask().name());
      }
      fields.add(field);
    }
    String namespace = avroName(table.table().database()) + "." + avroName(table.table().table());
    Schema record = Schema.createRecord("Row", null, namespace, false, fields);
    record.addProp("mysql-database", table.table().database());
    record.addProp("mysql-table", table.table().table());
    record.addProp("mysql-hidden-columns", table.hiddenColumns());
    if (!table.excluded().isEmpty()) {
      record.addProp(
          "excluded",
          table.excluded().stream()
              .map(column -> Map.of("mysql-name", column.name(), "position", column.position()))
              .toList());
    }
    if (table.hashKeyId() != null) {
      record.addProp("hash-key-id", table.hashKeyId());
    }
    if (table.table().server() != null) {
      record.addProp("server", table.table().server());
    }
    record.addProp("version", table.version());
    record.addProp("key", table.key());
    return record;
  }

  private static Schema toAvro(ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case INT -> Schema.create(Schema.Type.INT);
      case LONG -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case STRING -> Schema.create(Schema.Type.STRING);
      case BINARY -> Schema.create(Schema.Type.BYTES);
      case ARRAY, MAP, ROW -> throw new IllegalArgumentException("MySQL has no nested types");
      case DECIMAL ->
          LogicalTypes.decimal(type.precision(), type.scale())
              .addToSchema(Schema.create(Schema.Type.BYTES));
      case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
      case TIMESTAMP ->
          LogicalTypes.localTimestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
      case TIMESTAMPTZ ->
          LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
    };
  }

  static TableSchema fromAvro(Schema record) {
    List<Column> columns = new ArrayList<>();
    for (Schema.Field field : record.getFields()) {
      columns.add(
          new Column(
              (Integer) field.getObjectProp("field-id"),
              field.getProp("mysql-name"),
              typeOf(field.schema().isUnion() ? field.schema().getTypes().get(1) : field.schema()),
              field.getProp("mysql-type"),
              field.getProp("mysql-charset"),
              strings(field.getObjectProp("mysql-labels", List.of())),
              field.getProp("mask") == null ? null : Mask.valueOf(field.getProp("mask"))));
    }
    return new TableSchema(
        new TableName(
            record.getProp("mysql-database"),
            record.getProp("mysql-table"),
            record.getProp("server")),
        (Integer) record.getObjectProp("version"),
        List.copyOf(columns),
        strings(record.getObjectProp("key")),
        (Integer) record.getObjectProp("mysql-hidden-columns"),
        ((List<?>) record.getObjectProp("excluded", List.of()))
            .stream().map(column -> excluded((Map<?, ?>) column)).toList(),
        record.getProp("hash-key-id"));
  }

  private static TableSchema.Excluded excluded(Map<?, ?> column) {
    return new TableSchema.Excluded(
        (String) requireNonNull(column.get("mysql-name")),
        (Integer) requireNonNull(column.get("position")));
  }

  private static ValueType typeOf(Schema type) {
    if (type.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      return ValueType.decimal(decimal.getPrecision(), decimal.getScale());
    }
    return Arrays.stream(ValueType.Kind.values())
        .filter(kind -> kind != ValueType.Kind.DECIMAL)
        .map(ValueType::of)
        .filter(candidate -> toAvro(candidate).equals(type))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("Unknown column type " + type));
  }

  private static List<String> strings(Object list) {
    return ((List<?>) list).stream().map(String.class::cast).toList();
  }

  private static String avroName(String name) {
    String plain = name.replaceAll("[^A-Za-z0-9_]", "_");
    return Character.isDigit(plain.charAt(0)) ? "_" + plain : plain;
  }
}
