package io.lakehop.lake.format;

import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** Reads the fields of records' keys. Not thread-safe. */
final class RecordKeys {
  private final Payloads payloads;
  private final List<String> declared;
  private byte[] prefix = {};
  private List<String> namesOfPrefix = List.of();

  /** {@code declared} is the config's {@code key}, or none. */
  RecordKeys(Payloads payloads, List<String> declared) {
    this.payloads = payloads;
    this.declared = declared;
  }

  List<String> declared() {
    return declared;
  }

  Payloads payloads() {
    return payloads;
  }

  /** Null if the record has no key, or one that is a bare value with no name. */
  @Nullable Struct fields(TopicRecord record) throws BadRecord {
    Object key = record.key() == null ? null : payloads.key(record);
    if (key instanceof Struct fields) {
      return fields;
    }
    return key == null || declared.size() != 1
        ? null
        : Struct.of(new String[] {declared.get(0)}, new Object[] {key});
  }

  /** The fields that say which row a record deletes. */
  Struct ofDelete(TopicRecord record) throws BadRecord {
    Struct fields = fields(record);
    if (fields == null) {
      throw new BadRecord("it deletes a row, and neither its value nor its key says which");
    }
    return fields;
  }

  /** The names of the key's fields, unless the config has a key. */
  List<String> names(TopicRecord record) throws BadRecord {
    byte[] key = record.key();
    if (key == null || !declared.isEmpty()) {
      return List.of();
    }
    // Two JSON keys that agree up to their last colon have the same fields.
    int length = key.length > 0 && key[0] == '{' ? ArrayUtils.lastIndexOf(key, (byte) ':') + 1 : 0;
    if (length == 0 || !Arrays.equals(key, 0, length, prefix, 0, prefix.length)) {
      namesOfPrefix = namesIn(fields(record));
      prefix = Arrays.copyOf(key, length);
    }
    return namesOfPrefix;
  }

  List<String> namesIn(@Nullable Struct key) {
    if (key == null || !declared.isEmpty()) {
      return List.of();
    }
    return key.has(SourceChange.TABLE_FIELD)
        ? key.names().stream().filter(name -> !name.equals(SourceChange.TABLE_FIELD)).toList()
        : key.names();
  }
}
