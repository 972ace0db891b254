package io.lakehop.lake.decode;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.lakehop.contract.config.StreamColumn;
import io.lakehop.contract.config.StreamConfig;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One JSON object for each record. Its fields may come in any order and letter case. Those that are
 * no column are left out, and a column that has no field is NULL.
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

  private final Map<String, Integer> indexes = new HashMap<>();

  JsonDecoder(StreamConfig stream, Schema table) {
    super(stream, table);
    for (int i = 0; i < columns.size(); i++) {
      indexes.put(columns.get(i).name().toLowerCase(Locale.ROOT), i);
    }
  }

  @Override
  @Nullable String[] split(String record) throws BadRecord {
    @Nullable String[] cells = new String[columns.size()];
    BitSet seen = new BitSet();
    try (JsonParser parser = JSON.createParser(record)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new BadRecord("it is not a JSON object");
      }
      for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
        Integer index = indexes.get(field.toLowerCase(Locale.ROOT));
        parser.nextToken();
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
    if (seen.isEmpty()) {
      throw new BadRecord("none of its fields is a column");
    }
    return cells;
  }

  /** An object or an array is its JSON text, as is any value of a {@code json} column. */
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

  private static boolean hasLoneSurrogate(String text) {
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
