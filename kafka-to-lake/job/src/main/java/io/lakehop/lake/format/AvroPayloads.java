package io.lakehop.lake.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads Avro whose schema is in a registry, each record by the schema that it was written with. It
 * walks that schema over Avro's decoder, since Avro's datum readers allocate whatever length a
 * damaged record claims.
 */
final class AvroPayloads implements Payloads {
  private static final byte BY_NUMBER = 0;
  private static final byte BY_UUID = 1;
  private static final int MOST_SCHEMAS = 10_000;

  /** A value may take no bytes, so a record's length does not bound their count. */
  private static final int MOST_EMPTY_VALUES = 1_000_000;

  private final SchemaRegistry registry;
  private final Map<Object, Schema> schemas = new HashMap<>();
  private final IdentityHashMap<Schema, Layout> layouts = new IdentityHashMap<>();
  private final Payloads otherKeys = new ConnectPayloads();
  private BinaryDecoder in = DecoderFactory.get().binaryDecoder(new byte[0], null);
  private int length;
  private long valuesLeft;

  /** What the values of one record schema share. */
  private static final class Layout {
    final String[] names;
    final Map<String, FieldType> types = new HashMap<>();

    Layout(Schema record) throws BadRecord {
      this.names = record.getFields().stream().map(Schema.Field::name).toArray(String[]::new);
      for (Schema.Field field : record.getFields()) {
        types.put(field.name(), typeOf(field.schema()));
      }
    }
  }

  AvroPayloads(SchemaRegistry registry) {
    this.registry = registry;
  }

  @Override
  public @Nullable Object value(TopicRecord record) throws BadRecord {
    return record.value() == null
        ? null
        : read(record.value(), header(record, "__value_schema_id"));
  }

  @Override
  public @Nullable Object key(TopicRecord record) throws BadRecord {
    byte[] key = requireNonNull(record.key());
    byte[] header = header(record, "__key_schema_id");
    return header == null && idIn(ByteBuffer.wrap(key)) == null
        ? otherKeys.key(record)
        : read(key, header);
  }

  private static byte @Nullable [] header(TopicRecord record, String name) {
    return record.envelope() == null ? null : record.envelope().headers().get(name);
  }

  private static @Nullable Object idIn(ByteBuffer bytes) {
    int magic = bytes.hasRemaining() ? bytes.get() : -1;
    if (magic == BY_NUMBER && bytes.remaining() >= Integer.BYTES) {
      return bytes.getInt();
    }
    return magic == BY_UUID && bytes.remaining() >= 2 * Long.BYTES
        ? new UUID(bytes.getLong(), bytes.getLong())
        : null;
  }

  private @Nullable Object read(byte[] bytes, byte @Nullable [] header) throws BadRecord {
    ByteBuffer body = ByteBuffer.wrap(bytes);
    Object id = idIn(header == null ? body : ByteBuffer.wrap(header));
    if (id == null) {
      throw new BadRecord("it does not begin with a schema's id, as a registry's Avro does");
    }
    Schema schema = schemaOf(id);
    in = DecoderFactory.get().binaryDecoder(bytes, body.position(), body.remaining(), in);
    length = bytes.length;
    valuesLeft = (long) length + MOST_EMPTY_VALUES;
    try {
      Object value = read(schema, 0);
      if (!in.isEnd()) {
        throw new IOException("more follows");
      }
      return value == null || value instanceof Struct ? value : typeOf(schema).reader().read(value);
    } catch (IOException
        | AvroRuntimeException
        | IndexOutOfBoundsException
        | UnsupportedOperationException
        | IllegalArgumentException
        | ArithmeticException
        | DateTimeException e) {
      throw new BadRecord("it is not Avro of schema " + id);
    }
  }

  private Schema schemaOf(Object id) throws BadRecord {
    Schema schema = schemas.get(id);
    if (schema == null) {
      if (schemas.size() == MOST_SCHEMAS) {
        schemas.clear();
        layouts.clear();
      }
      schema = registry.fetch(id);
      schemas.put(id, schema);
    }
    return schema;
  }

  private @Nullable Object read(Schema schema, int depth) throws IOException, BadRecord {
    if (depth > Json.DEEPEST || valuesLeft-- == 0) {
      throw new BadRecord(
          "it is nested more than " + Json.DEEPEST + " deep, or has over a million empty values");
    }
    return switch (schema.getType()) {
      case NULL -> null;
      case BOOLEAN -> in.readBoolean();
      case INT, LONG -> in.readLong();
      case FLOAT -> in.readFloat();
      case DOUBLE -> in.readDouble();
      case STRING -> text();
      case BYTES -> bytes(in.readLong());
      case FIXED -> bytes(schema.getFixedSize());
      case ENUM -> schema.getEnumSymbols().get(in.readEnum());
      case UNION -> branch(schema, depth);
      case RECORD -> fields(schema, depth + 1);
      case ARRAY, MAP -> collection(schema, depth + 1);
    };
  }

  /** In a union of several types, only the branch tells a value's type. */
  private @Nullable Object branch(Schema union, int depth) throws IOException, BadRecord {
    Schema branch = union.getTypes().get(in.readIndex());
    Object value = read(branch, depth);
    return value == null || isOptional(union) ? value : typeOf(branch).reader().read(value);
  }

  private static boolean isOptional(Schema union) {
    return union.getTypes().size() == 2 && union.isNullable();
  }

  private byte[] bytes(long count) throws IOException {
    if (count < 0 || count > length) {
      throw new EOFException();
    }
    byte[] bytes = new byte[(int) count];
    in.readFixed(bytes);
    return bytes;
  }

  private String text() throws IOException, BadRecord {
    byte[] bytes = bytes(in.readLong());
    if (!Utf8.isValid(bytes, 0, bytes.length)) {
      throw new BadRecord("it has a string that is not UTF-8");
    }
    return new String(bytes, UTF_8);
  }

  private Struct fields(Schema record, int depth) throws IOException, BadRecord {
    Layout layout = layouts.get(record);
    if (layout == null) {
      layout = new Layout(record);
      layouts.put(record, layout);
    }
    @Nullable Object[] values = new Object[layout.names.length];
    for (Schema.Field field : record.getFields()) {
      values[field.pos()] = read(field.schema(), depth);
    }
    return new Struct(layout.names, values, layout.types, null);
  }

  private Object collection(Schema schema, int depth) throws IOException, BadRecord {
    boolean isMap = schema.getType() == Schema.Type.MAP;
    Schema item = isMap ? schema.getValueType() : schema.getElementType();
    List<String> names = new ArrayList<>();
    List<@Nullable Object> values = new ArrayList<>();
    for (long left = in.readArrayStart(); left > 0; left = left > 1 ? left - 1 : in.arrayNext()) {
      if (isMap) {
        names.add(text());
      }
      values.add(read(item, depth));
    }
    if (!isMap) {
      return new Items(values, null);
    }
    FieldType type = typeOf(item);
    return new Struct(
        names.toArray(String[]::new), values.toArray(), Maps.toMap(names, any -> type), null);
  }

  private static FieldType typeOf(Schema schema) throws BadRecord {
    if (schema.isUnion()) {
      return isOptional(schema)
          ? typeOf(schema.getTypes().get(schema.getTypes().get(0).isNullable() ? 1 : 0))
          : ConnectTypes.plain("string");
    }
    Map<String, String> parameters = new HashMap<>();
    if (schema.getObjectProp("connect.parameters") instanceof Map<?, ?> given) {
      given.forEach((name, value) -> parameters.put(String.valueOf(name), String.valueOf(value)));
    } else if (schema.getObjectProp("precision") instanceof Number precision) {
      parameters.put("connect.decimal.precision", precision.toString());
      parameters.put("scale", schema.getObjectProp("scale", 0).toString());
    }
    String name =
        requireNonNullElse(
            schema.getProp("connect.name"),
            requireNonNullElse(schema.getProp("logicalType"), schema.getFullName()));
    FieldType logical = ConnectTypes.logical(name, parameters);
    if (logical != null) {
      return logical;
    }
    return schema.getType() == Schema.Type.ARRAY
        ? ConnectTypes.arrayOf(typeOf(schema.getElementType()))
        : ConnectTypes.plain(schema.getType().getName());
  }
}
