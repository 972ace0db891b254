package io.lakehop.lake.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.lake.format.BadRecord;
import java.util.List;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StreamDecoderTest {
  private static List<Object> decode(String format, String columns, byte[] record)
      throws BadRecord {
    return Decoding.of(format, columns).rowsOf(record).get(0);
  }

  private static List<Object> decode(String format, String columns, String record)
      throws BadRecord {
    return decode(format, columns, record.getBytes(UTF_8));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int               | ' +7 '                              | 7
          int               | 1.0e3                               | 1000
          bigint            | -9223372036854775808                | -9223372036854775808
          boolean           | TRUE                                | true
          float             | 1.00000017881393432617187499        | 1.0000001
          double            | -Infinity                           | -Infinity
          decimal(4,2)      | 12.5000                             | 12.50
          decimal(2,2)      | 0e999999999                         | 0.00
          date              | 1970/1/3                            | 2
          date              | 1969-12-31 00:00:00                 | -1
          timestamp         | 1969-12-31T23:59:59.999999999       | -1
          timestamptz       | 1970-01-01 08:00:00,5 +0800         | 500000
          timestamptz       | 1970-01-01t00:01z                   | 60000000
          timestamp-seconds | 1.5                                 | 1500000
          timestamp-millis  | -1                                  | -1000
          timestamp-micros  | 12                                  | 12
          int               | \\N                                 | null
          string            | C:\\temp                            | C:\\temp
          """)
  void aValueIsReadInEachOfItsSpellings(String type, String text, String value) throws BadRecord {
    assertThat(String.valueOf(decode("tsv", "k: int, v: " + type, "1\t" + text).get(1)))
        .isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int              | 2147483648           | does not fit int
          int              | 1.5                  | does not fit int
          int              | 1,000                | column v holds no int
          bigint           | 1e999999999          | does not fit bigint
          float            | 1e39                 | does not fit float
          double           | 1d                   | column v holds no double
          decimal(4,2)     | 1.234                | does not fit decimal(4,2)
          decimal(4,2)     | 100                  | does not fit decimal(4,2)
          boolean          | 2                    | column v holds no boolean
          date             | 01/02/2024           | such as 2024-01-05
          date             | 2023-02-29           | such as 2024-01-05
          date             | 2024-01-05 10:00     | such as 2024-01-05
          timestamp        | 2024-01-05T10:00:00Z | so its type should be timestamptz
          timestamptz      | 2024-01-05 10:00:00  | so its type should be timestamp
          timestamp-millis | 1704448800000000     | does not fit timestamp-millis
          binary           | no base64!           | in base64
          """)
  void aValueThatWouldChangeIsRefused(String type, String text, String reason) {
    assertThatThrownBy(() -> decode("tsv", "v: " + type, text))
        .isInstanceOf(BadRecord.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          json | [1]                      | not a JSON object
          json | null                     | not a JSON object
          json | {"x": 1}                 | none of its fields is a column
          json | {"a": 1, "a": 2}         | two fields for column a
          json | {"a": 1} x               | not valid JSON
          json | {"a": {"b": 1}}          | column a holds no int
          json | {"a": ""}                | column a holds no int
          json | {"b": "\\ud800"}         | half of a surrogate pair
          csv  | 1                        | 1 fields for 2 columns
          csv  | 1,b,                     | 3 fields for 2 columns
          csv  | 1;b                      | its delimiter seems to be ';'
          csv  | ,                        | all of its fields are empty
          csv  | A,b                      | a header line
          csv  | 1,"b                     | a quote is not closed
          csv  | 1,"b"c                   | follows a closing quote
          csv  | ~1,b\n2~                 | several lines
          """)
  void aRecordOfAnotherShapeIsRefused(String format, String record, String reason) {
    assertThatThrownBy(() -> decode(format, "a: int, b: string", record))
        .isInstanceOf(BadRecord.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          canal-json           | {"id":9,"database":"d","table":"t","type":"INSERT","isDdl":false,"data":[{"id":"5"}]}
          canal-json           | {"data":null,"database":"d","id":9,"isDdl":true,"sql":"DROP TABLE t","table":"t","type":"ERASE"}
          canal-json           | {"data":[{"id":5}],"type":"DELETE"}
          maxwell-json         | {"database":"d","table":"t","type":"update","ts":1,"data":{"id":5},"old":{"id":4}}
          maxwell-json         | {"database":"d","table":"t","type":"bootstrap-start","ts":1,"data":{}}
          maxwell-json         | {"type":"table-drop","database":"d","table":"t","ts":1,"sql":"DROP TABLE t"}
          debezium-json        | {"before":null,"after":{"id":5},"source":{"db":"d"},"op":"c","ts_ms":1}
          debezium-json        | {"before":{"id":5},"after":null,"op":"d"}
          debezium-json        | {"source":{"db":"d"},"op":"t","ts_ms":1}
          debezium-json        | {"source":{"db":"d"},"databaseName":"d","ddl":"DROP TABLE t","tableChanges":[]}
          connect-json         | {"schema":{"type":"struct"},"payload":{"id":5}}
          connect-json         | {"schema":null,"payload":"text"}
          """)
  void anEnvelopeIsNoRowAndItsFormatIsNamed(String format, String record) {
    String columns = "id: int, type: string, source: json, data: json, payload: json, price: int";
    assertThatThrownBy(() -> decode("json", columns, record))
        .isInstanceOf(BadRecord.class)
        .hasMessageContaining(format);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'type':'INSERT','data':[{'id':5}]",
        "'type':'update','data':{'id':5},'table':'t'",
        "'type':'click','data':{'id':5},'database':'d','table':'t'",
        "'type':'insert','data':'text','database':'d','table':'t','sql':'SELECT 1'",
        "'op':'rename','before':{'a':1},'after':{'a':2},'source':{},'ts_ms':1",
        "'op':'u','before':'draft','after':'sent'",
        "'schema':{'version':2},'payload':{'id':5}"
      })
  void anEventWithSomeOfAnEnvelopesFieldsIsARow(String fields) throws BadRecord {
    assertThat(decode("json", "id: int", "{\"id\":1," + fields.replace('\'', '"') + "}"))
        .containsExactly(1);
  }

  @Test
  void aStreamWithAnEnvelopesOwnColumnsKeepsIt() throws BadRecord {
    assertThat(decode("json", "op: string, after: json", "{\"after\":{\"id\":5},\"op\":\"c\"}"))
        .containsExactly("c", "{\"id\":5}");
  }

  @Test
  void jsonKeepsNestedValuesAsTheyWereWritten() throws BadRecord {
    assertThat(
            decode(
                "json",
                "a: string, b: json, c: json, d: string, e: int",
                "\uFEFF{\"a\": {\"x\": [1, \"é\"]}, \"b\": \"q\\\"\", \"c\": 1.50, \"d\": 1.50, \"e\": \"7\"}\r\n"))
        .containsExactly("{\"x\": [1, \"é\"]}", "\"q\\\"\"", "1.50", "1.50", 7);
    assertThatThrownBy(() -> decode("json", "a: json", "{\"a\": " + "[".repeat(100_000)))
        .hasMessageContaining("nested more than 1000 deep");
  }

  @Test
  void spacesAroundQuotesAndJsonsNaNAreTakenAsMeant() throws BadRecord {
    assertThat(decode("csv", "a: int, b: string, c: string", "1, \"b, c\" , d"))
        .containsExactly(1, "b, c", " d");
    assertThat(decode("json", "a: double", "{\"a\": NaN}")).containsExactly(Double.NaN);
  }

  @Property(seed = "1", tries = 200)
  void anyTextSurvivesQuotedCsv(@ForAll @Size(2) List<String> cells) throws BadRecord {
    List<String> texts =
        cells.stream()
            .map(cell -> cell.replace('a', '"').replace('b', ',').replace('c', '\n'))
            .toList();
    String record =
        texts.stream()
            .map(text -> '"' + text.replace("\"", "\"\"") + '"')
            .collect(Collectors.joining(","));
    assertThat(decode("csv", "a: string, b: string", record)).isEqualTo(texts);
  }
}
