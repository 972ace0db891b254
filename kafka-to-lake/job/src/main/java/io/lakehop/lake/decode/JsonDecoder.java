package io.lakehop.lake.decode;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one JSON object per record. Fields may come in any order and letter case. Unknown fields
 * are ignored, and a column without a field is NULL. A CDC tool's envelope is refused.
 */
final class JsonDecoder extends StreamDecoder {
  private static final int DEEPEST = 1000;
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNestingDepth(DEEPEST)
                  .build())
          .build();

  private static final int MOST_EXPECTED = 10_000;

  private final Map<String, Integer> indexes = new HashMap<>();
  private final JsonRecordParser input = new JsonRecordParser();
  private final List<Field> expected = new ArrayList<>();
  private final long[] lastSeenIn;
  private final CdcEnvelopes envelopes;
  private long records;

  /**
   * A field of the previous record, which the next likely has at the same index. {@code column} is
   * -1 for an unknown field, and {@code sign} comes from {@link CdcEnvelopes#signOf}.
   */
  private record Field(SerializedString name, int column, int sign) {}

  JsonDecoder(StreamConfig stream, Schema table) {
    super(stream, table);
    this.lastSeenIn = new long[columns.size()];
    for (int i = 0; i < columns.size(); i++) {
      indexes.put(columns.get(i).name().toLowerCase(Locale.ROOT), i);
    }
    this.envelopes = new CdcEnvelopes(indexes.keySet());
  }

  @Override
  boolean decodePlain(byte[] record, StructLike row) {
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
    return input.finish(parser) && found > 0 && !CdcEnvelopes.mayBeFlat(signs, place);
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
    if (hasLoneSurrogate(name)) {
      return null;
    }
    Field field =
        new Field(
            new SerializedString(name),
            indexes.getOrDefault(name.toLowerCase(Locale.ROOT), -1),
            CdcEnvelopes.signOf(name));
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

  @Override
  @Nullable String[] split(String record) throws BadRecord {
    @Nullable String[] cells = new String[columns.size()];
    BitSet seen = new BitSet();
    envelopes.begin();
    try (JsonParser parser = JSON.createParser(record)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new BadRecord("it is not a JSON object");
      }
      for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
        Integer index = indexes.get(field.toLowerCase(Locale.ROOT));
        parser.nextToken();
        envelopes.see(field, parser);
        if (index == null) {
          parser.skipChildren();
        } else if (seen.get(index)) {
          throw new BadRecord("it has two fields for column " + columns.get(index).name());
        } else {
          seen.set(index);
          cells[index] = cell(parser, record, columns.get(index));
        }
      }
      if (parser.nextToken() != null) {
        throw new BadRecord("more follows its JSON object");
      }
    } catch (StreamConstraintsException e) {
      throw new BadRecord(
          "its JSON is nested more than "
              + DEEPEST
              + " deep, or has a number or a name of absurd length");
    } catch (IOException e) {
      throw new BadRecord("it is not valid JSON");
    }
    envelopes.check();
    if (seen.isEmpty()) {
      throw new BadRecord("none of its fields is a column");
    }
    return cells;
  }

  /** An object or an array stays JSON text, as does any value of a {@code json} column. */
  private static @Nullable String cell(JsonParser parser, String record, StreamColumn column)
      throws IOException, BadRecord {
    if (parser.currentToken() == JsonToken.VALUE_NULL) {
      return null;
    }
    if (parser.currentToken().isStructStart()
        || (column.form() == StreamColumn.Form.JSON
            && parser.currentToken() == JsonToken.VALUE_STRING)) {
      int from = (int) parser.currentTokenLocation().getCharOffset();
      parser.skipChildren().finishToken();
      return record.substring(from, (int) parser.currentLocation().getCharOffset());
    }
    String text = parser.getText();
    if (hasLoneSurrogate(text)) {
      throw new BadRecord(
          "column " + column.name() + " holds half of a surrogate pair, which is no character");
    }
    return text;
  }

  static boolean hasLoneSurrogate(String text) {
    for (int at = 0; at < text.length(); ) {
      int c = text.codePointAt(at);
      if (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE) {
        return true;
      }
      at += Character.charCount(c);
    }
    return false;
  }
}
