package io.lakehop.lake.format;

import io.lakehop.model.schema.ValueType;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An object within a record: its fields in order, and their types if the record tells those.
 *
 * <p>A value is null, a Boolean, a Long, a {@link Numeral}, a String, a Struct or {@link Items}. A
 * typed one may also be a Float, a Double, a BigDecimal, a byte array, a LocalDate, a LocalDateTime
 * or an Instant.
 */
public final class Struct {
  /** Stands for a value that has not changed, and that the producer therefore did not send. */
  public static final Object UNSENT = new Object();

  private static final int TWICE = -2;

  private final String[] names;
  private final @Nullable Object[] values;
  private final Map<String, FieldType> types;
  final @Nullable JsonSlice written;

  Struct(
      String[] names,
      @Nullable Object[] values,
      Map<String, FieldType> types,
      @Nullable JsonSlice written) {
    this.names = names;
    this.values = values;
    this.types = types;
    this.written = written;
  }

  /** Neither array may change afterwards. */
  public static Struct of(String[] names, @Nullable Object[] values) {
    return new Struct(names, values, Map.of(), null);
  }

  public int size() {
    return names.length;
  }

  public String name(int field) {
    return names[field];
  }

  /** Whether the other has the same fields, with types from the same schema. */
  @SuppressWarnings("ReferenceEquality") // A schema's types are made once.
  public boolean hasLayoutOf(Struct other) {
    return types == other.types && Arrays.equals(names, other.names);
  }

  /** Null unless the record tells it. */
  public @Nullable ValueType type(int field) {
    FieldType type = types.get(names[field]);
    return type == null ? null : type.type();
  }

  /** The value as its producer spelled it. */
  public @Nullable Object raw(int field) {
    return values[field];
  }

  /** The value, as its type has it. */
  public @Nullable Object value(int field) throws BadRecord {
    Object raw = values[field];
    FieldType type =
        raw == null || raw == UNSENT || types.isEmpty() ? null : types.get(names[field]);
    try {
      return raw == null || type == null ? raw : type.reader().read(raw);
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      throw new BadRecord(
          "field " + names[field] + " does not fit the type that the record gives it");
    }
  }

  /** The first field of exactly this name, or -1. */
  public int indexOf(String name) {
    for (int field = 0; field < names.length; field++) {
      if (names[field].equals(name)) {
        return field;
      }
    }
    return -1;
  }

  public boolean has(String name) {
    return indexOf(name) >= 0;
  }

  public @Nullable Object get(String name) throws BadRecord {
    int field = indexOf(name);
    return field < 0 ? null : value(field);
  }

  /** Empty text unless the field is a string. */
  public String text(String name) throws BadRecord {
    return get(name) instanceof String text ? text : "";
  }

  /** 0 unless the field is a whole number. */
  long number(String name) throws BadRecord {
    return get(name) instanceof Long number ? number : 0;
  }

  /** Null unless the field is an object. */
  public @Nullable Struct struct(String name) throws BadRecord {
    return get(name) instanceof Struct struct ? struct : null;
  }

  /** Empty unless the field is an array. */
  List<@Nullable Object> items(String name) throws BadRecord {
    return get(name) instanceof Items items ? items.values() : List.of();
  }

  /** The strings in an array. */
  List<String> texts(String name) throws BadRecord {
    return items(name).stream().filter(String.class::isInstance).map(String.class::cast).toList();
  }

  /**
   * Finds each wanted field: the one of exactly its name, or else one that differs in letter case
   * and that no other wants exactly. It gives -1 for a field that is missing.
   */
  public int[] find(List<String> wanted) throws BadRecord {
    Map<String, Integer> exact = new HashMap<>();
    Map<String, Integer> near = new HashMap<>();
    Set<String> all = Set.copyOf(wanted);
    for (int field = 0; field < names.length; field++) {
      boolean isExact = all.contains(names[field]);
      (isExact ? exact : near)
          .merge(
              isExact ? names[field] : names[field].toLowerCase(Locale.ROOT),
              field,
              (one, other) -> TWICE);
    }
    int[] found = new int[wanted.size()];
    for (int i = 0; i < found.length; i++) {
      found[i] =
          exact.getOrDefault(
              wanted.get(i), near.getOrDefault(wanted.get(i).toLowerCase(Locale.ROOT), -1));
      if (found[i] == TWICE) {
        throw new BadRecord("it has two fields for column " + wanted.get(i));
      }
    }
    return found;
  }

  public List<String> names() {
    return List.of(names);
  }

  Struct typed(Map<String, FieldType> fieldTypes) {
    return new Struct(names, values, fieldTypes, null);
  }

  /** A copy in which a field has another value. */
  Struct with(int field, @Nullable Object value) {
    @Nullable Object[] changed = values.clone();
    changed[field] = value;
    return new Struct(names, changed, types, null);
  }

  /** A copy with the other's values, and with its further fields at the end. */
  Struct overlaid(Struct other) {
    Struct all = widened(other, false);
    for (int field = 0, guess = 0; field < other.size(); field++, guess++) {
      guess =
          guess < all.size() && all.names[guess].equals(other.names[field])
              ? guess
              : all.indexOf(other.names[field]);
      all.values[guess] = other.values[field];
    }
    return all;
  }

  /** A copy that also has the other's further fields, with their values or else as nulls. */
  Struct widened(Struct other, boolean withValues) {
    int[] further =
        Arrays.equals(names, other.names)
            ? new int[0]
            : IntStream.range(0, other.size()).filter(field -> !has(other.names[field])).toArray();
    String[] allNames = Arrays.copyOf(names, names.length + further.length);
    @Nullable Object[] all = Arrays.copyOf(values, allNames.length);
    Map<String, FieldType> allTypes = types;
    for (int i = 0; i < further.length; i++) {
      allNames[names.length + i] = other.names[further[i]];
      all[names.length + i] = withValues ? other.values[further[i]] : null;
    }
    if (further.length > 0 && !other.types.isEmpty()) {
      allTypes = new HashMap<>(other.types);
      allTypes.putAll(types);
    }
    return new Struct(allNames, all, allTypes, null);
  }

  /** A hash of the values that are not null, whatever their order. It is never 0. */
  public long digest() throws BadRecord {
    long sum = 0;
    for (int field = 0; field < names.length; field++) {
      Object value = values[field];
      if (value != null) {
        int own =
            value instanceof Struct || value instanceof Items || value instanceof byte[]
                ? Json.text(value).hashCode()
                : value.hashCode();
        long mixed = ((long) names[field].hashCode() << Integer.SIZE ^ own) * 0x9E3779B97F4A7C15L;
        sum += (mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L;
      }
    }
    return sum | 1;
  }
}
