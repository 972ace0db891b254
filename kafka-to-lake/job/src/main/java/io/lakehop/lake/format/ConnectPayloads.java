package io.lakehop.lake.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.schema.ValueType;
import java.time.DateTimeException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON that Kafka Connect may have wrapped with its schema. A schema that has come before is
 * not parsed again.
 */
final class ConnectPayloads implements Payloads {
  private static final int MOST_SCHEMAS = 32;

  private final Json json = new Json();
  private final Deque<Known> known = new ArrayDeque<>();

  /** All that a record has before its payload, and the type which that gives. */
  private static final class Known {
    final byte[] prefix;
    final FieldType type;

    Known(byte[] prefix, FieldType type) {
      this.prefix = prefix;
      this.type = type;
    }
  }

  @Override
  public @Nullable Object value(TopicRecord record) throws BadRecord {
    return record.value() == null ? null : read(record.value());
  }

  @Override
  public @Nullable Object key(TopicRecord record) throws BadRecord {
    byte[] key = requireNonNull(record.key());
    int start = Json.startOf(key);
    try {
      return start < key.length && "{[\"".indexOf(key[start]) >= 0 ? read(key) : text(key);
    } catch (BadRecord noJson) {
      return text(key);
    }
  }

  static String text(byte[] key) throws BadRecord {
    if (!Utf8.isValid(key, 0, key.length)) {
      throw new BadRecord("its key is not UTF-8 text");
    }
    return new String(key, UTF_8);
  }

  private @Nullable Object read(byte[] record) throws BadRecord {
    for (Known schema : known) {
      if (Json.startsWith(record, schema.prefix) && record[record.length - 1] == '}') {
        return typed(
            Json.only(json.readAll(record, schema.prefix.length, record.length - 1)), schema.type);
      }
    }
    Object whole = json.read(record);
    if (!(whole instanceof Struct envelope && FormatSigns.isConnect(envelope))) {
      return whole;
    }
    Object payload = envelope.get("payload");
    Struct schema = envelope.struct("schema");
    if (schema == null) {
      return payload;
    }
    FieldType type = typeOf(schema);
    if (payload instanceof Struct fields && envelope.indexOf("schema") == 0) {
      known.addFirst(new Known(Arrays.copyOf(record, requireNonNull(fields.written).from), type));
      if (known.size() > MOST_SCHEMAS) {
        known.removeLast();
      }
    }
    return typed(payload, type);
  }

  private static @Nullable Object typed(@Nullable Object payload, FieldType type) throws BadRecord {
    try {
      return payload == null ? null : type.reader().read(payload);
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      throw new BadRecord("its payload does not fit its schema");
    }
  }

  private static FieldType typeOf(Struct schema) throws BadRecord {
    Map<String, String> parameters = new HashMap<>();
    Struct given = schema.struct("parameters");
    for (int i = 0; given != null && i < given.size(); i++) {
      parameters.put(given.name(i), Json.text(requireNonNullElse(given.raw(i), "")));
    }
    String base = schema.text("type");
    Struct items = schema.struct("items");
    FieldType logical = ConnectTypes.logical(schema.text("name"), parameters);
    if (logical != null || !base.equals("struct")) {
      return logical != null
          ? logical
          : items != null ? ConnectTypes.arrayOf(typeOf(items)) : ConnectTypes.plain(base);
    }
    Map<String, FieldType> fields = new HashMap<>();
    for (Object field : schema.items("fields")) {
      if (field instanceof Struct own) {
        fields.put(own.text("field"), typeOf(own));
      }
    }
    return FieldType.of(
        ValueType.Kind.STRING, raw -> FieldType.as(Struct.class, raw).typed(fields));
  }
}
