package io.lakehop.lake.decode;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.FormatSigns;
import io.lakehop.lake.format.Utf8;
import io.lakehop.model.config.StreamColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** Reads a record that is one JSON object with no nested values. */
final class FastJsonReader implements FastRowReader {

  private static final int MOST_EXPECTED = 10_000;

  private final Map<String, Integer> indexes = new HashMap<>();
  private final JsonRecordParser input = new JsonRecordParser();
  private final List<Field> expected = new ArrayList<>();
  private final long[] lastSeenIn;
  private final List<StreamColumn> columns;
  private final int[] positions;
  private long records;

  /**
   * A field of the previous record, which the next likely has at the same index. {@code column} is
   * -1 for an unknown field, and {@code sign} comes from {@link FormatSigns#signOf}.
   */
  private record Field(SerializedString name, int column, int sign) {}

  FastJsonReader(List<StreamColumn> columns, int[] positions) {
    this.columns = columns;
    this.positions = positions;
    this.lastSeenIn = new long[columns.size()];
    for (int i = 0; i < columns.size(); i++) {
      indexes.put(columns.get(i).name().toLowerCase(Locale.ROOT), i);
    }
  }

  @Override
  public boolean read(byte[] record, StructLike row) {
    try {
      return decodeFlat(input.open(record, 0, record.length), row);
    } catch (IOException | BadRecord e) {
      return false;
    }
  }

  private boolean decodeFlat(JsonParser parser, StructLike row) throws IOException, BadRecord {
    records++;
    int found = 0;
    int signs = 0;
    int place = 0;
    for (Field field; (field = field(parser, place)) != null; place++) {
      JsonToken token = parser.nextToken();
      if (!token.isScalarValue()
          || (field.column >= 0 && !take(parser, token, field.column, row))) {
        return false;
      }
      found += field.column >= 0 ? 1 : 0;
      signs |= field.sign;
    }
    for (int i = 0; found < lastSeenIn.length && i < lastSeenIn.length; i++) {
      if (lastSeenIn[i] != records) {
        row.set(positions[i], null);
      }
    }
    return input.finish(parser) && found > 0 && !FormatSigns.mayBeFlat(signs, place);
  }

  private @Nullable Field field(JsonParser parser, int place) throws IOException {
    if (place >= expected.size()) {
      parser.nextToken();
    } else if (parser.nextFieldName(expected.get(place).name)) {
      return expected.get(place);
    }
    if (parser.currentToken() != JsonToken.FIELD_NAME || place >= MOST_EXPECTED) {
      return null;
    }
    String name = parser.currentName();
    if (Utf8.hasLoneSurrogate(name)) {
      return null;
    }
    Field field =
        new Field(
            new SerializedString(name),
            indexes.getOrDefault(name.toLowerCase(Locale.ROOT), -1),
            FormatSigns.signOf(name));
    if (place < expected.size()) {
      expected.set(place, field);
    } else {
      expected.add(field);
    }
    return field;
  }

  private boolean take(JsonParser parser, JsonToken token, int index, StructLike row)
      throws IOException, BadRecord {
    StreamColumn column = columns.get(index);
    if (lastSeenIn[index] == records
        || (token == JsonToken.VALUE_STRING && column.form() == StreamColumn.Form.JSON)) {
      return false;
    }
    lastSeenIn[index] = records;
    row.set(
        positions[index], token == JsonToken.VALUE_NULL ? null : input.cell(parser, token, column));
    return true;
  }
}
