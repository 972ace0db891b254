package io.lakehop.lake.order;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.lake.format.BadRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each producer's records, in its own spellings, give the changes that its source made. */
class ProducersTest {
  private static final String CANAL =
      "{'database':'d','table':'t','es':1000,'id':%d,'isDdl':%s,'pkNames':['id'],'type':'%s',%s}";
  private static final String ID_AND_V = "'mysqlType':{'id':'int(11)','v':'varchar(9)'},";

  @Test
  void upsertKafkasTombstonesDeleteAndItsNumbersKeepTheirDigits() throws BadRecord {
    LocalMirror mirror =
        new LocalMirror("format: json")
            .send("{'id':1}", "{'id':1,'price':1E+2}")
            .send("{'id':2}", "{'id':2,'price':0.5,'late':true}")
            .send("{'id':1}", null);
    assertThat(mirror.shape().key()).containsExactly("id");
    assertThat(mirror.changes()).containsExactly("PUT 1|100.0|null", "PUT 2|0.5|true", "DELETE 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2','connect.decimal.precision':'10'} | '+y4=' | decimal(10,2) | -12.34
      'int32','name':'io.debezium.time.Date'              | -1                        | date        | 1969-12-31
      'int64','name':'io.debezium.time.Timestamp'         | 1500                      | timestamp   | 1970-01-01T00:00:01.5
      'int64','name':'io.debezium.time.MicroTimestamp'    | -1                        | timestamp   | 1969-12-31T23:59:59.999999
      'string','name':'io.debezium.time.ZonedTimestamp'   | '2024-01-02T03:04:05.5Z'  | timestamptz | 2024-01-02T03:04:05.5Z
      'string','name':'io.debezium.time.IsoTimestamp'     | '2024-01-02T03:04:05Z'    | timestamp   | 2024-01-02T03:04:05
      'int64','name':'io.debezium.time.MicroTime'         | -3020399000000            | string      | -838:59:59
      'bytes','name':'io.debezium.data.Bits','parameters':{'length':'12'} | 'AQI='    | int         | 513
      'bytes'                                             | 'AP8='                    | binary      | 0x00ff
      'int16','default':7                                 | null                      | int         | null
      """)
  void debeziumsSchemaSaysHowAValueIsSpelled(String type, String value, String column, String text)
      throws BadRecord {
    String row =
        "{'type':'struct','field':'after','fields':[{'type':'int32','field':'id'},{'field':'v','optional':true,'type':%s}]}"
            .formatted(type);
    LocalMirror mirror =
        new LocalMirror("format: debezium-json, key: [id]")
            .send(
                null,
                "{'schema':{'type':'struct','fields':[%s,{'type':'string','field':'op'}]},'payload':{'after':{'id':1,'v':%s},'op':'r'}}"
                    .formatted(row, value));
    assertThat(mirror.columns()).containsExactly("id int", "v " + column);
    assertThat(mirror.changes()).containsExactly("PUT 1|" + text);
  }

  @Test
  void withNoSchemaTheConfigSaysSo() throws BadRecord {
    assertThat(
            new LocalMirror(
                    "format: debezium-json, columns: {id: int, price: 'decimal-base64(6,2)', day: date-days, at: timestamp(3)}")
                .send("{'id':1}", "{'op':'c','after':{'id':1,'price':'BNI=','day':1,'at':1000}}")
                .changes())
        .containsExactly("PUT 1|12.34|1970-01-02|1970-01-01T00:00:01");
  }

  @Test
  void debeziumsOtherMessagesChangeNoRowAndAPlaceholderIsNoValue() throws BadRecord {
    assertThat(
            new LocalMirror("format: debezium-json")
                .send("{'id':1}", "{'op':'r','after':{'id':1,'n':1,'v':'long'}}")
                .send("{'serverName':'p'}", "{'ts_ms':1}")
                .send(
                    "{'databaseName':'d'}",
                    "{'source':{'db':'d'},'ddl':'ALTER TABLE t','tableChanges':[]}")
                .send(
                    "{'id':1}",
                    "{'op':'u','before':null,'after':{'id':1,'n':2,'v':'__debezium_unavailable_value'}}")
                .send("{'id':1}", "{'op':'d','before':null}")
                .send(null, "{'op':'t','source':{}}")
                .changes())
        .containsExactly("PUT 1|1|long", "PUT 1|2|unsent", "DELETE 1", "TRUNCATE");
  }

  @Test
  void canalSendsSeveralRowsAndAChangeOfKeyInOneRecord() throws BadRecord {
    assertThat(
            new LocalMirror("format: canal-json")
                .send(
                    null,
                    CANAL.formatted(
                        1,
                        false,
                        "INSERT",
                        ID_AND_V + "'data':[{'id':'1','v':'a'},{'id':'2','v':null}]"))
                .send(
                    null,
                    CANAL.formatted(
                        2,
                        false,
                        "UPDATE",
                        ID_AND_V + "'data':[{'id':'3','v':'a'}],'old':[{'id':'1'}]"))
                .send(
                    null,
                    CANAL.formatted(
                        3, true, "ALTER", "'data':null,'sql':'ALTER TABLE t ADD KEY (v)'"))
                .send(
                    null,
                    CANAL.formatted(4, false, "DELETE", ID_AND_V + "'data':[{'id':'2','v':null}]"))
                .send(null, CANAL.formatted(5, true, "TRUNCATE", "'data':null,'sql':'TRUNCATE t'"))
                .changes())
        .containsExactly("PUT 1|a", "PUT 2|null", "PUT 3|a", "DELETE 1", "DELETE 2", "TRUNCATE");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      bigint(20) unsigned | 18446744073709551615    | decimal(20,0) | 18446744073709551615
      enum(`a`,`b`)       | 2                       | string        | b
      set(`a`,`b`,`c`)    | 5                       | string        | a,c
      varbinary(9)        | Aÿ                      | binary        | 0x41ff
      bit(1)              | 1                       | boolean       | true
      datetime(3)         | 2024-01-02 03:04:05.120 | timestamp     | 2024-01-02T03:04:05.12
      date                | 0000-00-00              | date          | null
      double              | 1.0E10                  | double        | 1.0E10
      """)
  void canalsValuesAreTextOfTheirMySqlType(String type, String value, String column, String text)
      throws BadRecord {
    LocalMirror mirror =
        new LocalMirror("format: canal-json")
            .send(
                null,
                CANAL.formatted(
                    1,
                    false,
                    "INSERT",
                    "'mysqlType':{'id':'int','v':'%s'},'data':[{'id':'1','v':'%s'}]"
                        .formatted(type, value)));
    assertThat(mirror.columns()).containsExactly("id int", "v " + column);
    assertThat(mirror.changes()).containsExactly("PUT 1|" + text);
  }

  @Test
  void maxwellsBootstrapAndMinimalUpdatesAreFollowed() throws BadRecord {
    String key = "{'database':'d','table':'t','pk.id':%s}";
    String value = "{'database':'d','table':'t','ts':1,'type':'%s','data':{%s}%s}";
    assertThat(
            new LocalMirror("format: maxwell-json")
                .send(key.formatted("null"), value.formatted("bootstrap-start", "", ""))
                .send(
                    key.formatted(1),
                    value.formatted("bootstrap-insert", "'ID':1,'n':1,'v':'a'", ""))
                .send(key.formatted(1), value.formatted("update", "'ID':1,'n':2", ""))
                .send(
                    key.formatted(2),
                    value.formatted("update", "'ID':2,'n':2,'v':'a'", ",'old':{'ID':1}"))
                .send(key.formatted(2), value.formatted("delete", "'ID':2", ""))
                .changes())
        .containsExactly("PUT 1|1|a", "PUT 1|2|unsent", "PUT 2|2|a", "DELETE 1", "DELETE 2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      canal-json    | {'database':'d','table':'t','isDdl':false,'type':'UPDATE','data':null,'sql':'UPDATE t'}   | statement
      canal-json    | {'database':'d','table':'t','isDdl':true,'type':'ALTER','sql':'ALTER TABLE t DROP PARTITION p'} | removes a partition
      canal-json    | {'op':'c','after':{'id':1}}                                       | debezium-json
      debezium-json | {'id':1}                                                          | it has no `op`
      debezium-json | {'op':'c','after':{'id':null}}                                    | key
      """)
  void aRecordThatWouldLeaveAWrongRowIsRefused(String format, String record, String reason) {
    assertThatThrownBy(
            () ->
                new LocalMirror("key: [id], columns: {id: int}, format: " + format)
                    .send(null, record)
                    .changes())
        .isInstanceOf(BadRecord.class)
        .hasMessageContaining(reason);
  }

  @Test
  void aLargeBatchIsAppliedInOrderAroundItsBadRecords() {
    LocalMirror mirror = new LocalMirror("format: json, key: [id], columns: {id: int}");
    IntStream.range(0, 3_000)
        .forEach(id -> mirror.send(null, id % 1_100 == 0 ? "{" : "{'id':" + id + "}"));
    assertThat(mirror.changesOfBatch())
        .isEqualTo(
            IntStream.range(0, 3_000)
                .mapToObj(id -> id % 1_100 == 0 ? "it is not valid JSON" : "PUT " + id)
                .toList());
  }

  /**
   * The producer goes back to earlier positions, and moves keys between partitions. The mirror
   * reads those in any order, and restarts.
   */
  @Property(tries = 300)
  void noRepeatAndNoMoveTakesARowBack(@ForAll long seed) throws BadRecord {
    Random random = new Random(seed);
    List<int[]> history =
        Stream.generate(() -> new int[] {random.nextInt(4), random.nextInt(4)}).limit(40).toList();
    LocalMirror mirror =
        new LocalMirror("format: debezium-json, key: [id], columns: {id: int, version: int}");
    int salt = 0;
    for (int at = 0; at < history.size(); at++) {
      int id = history.get(at)[0];
      String row = "{'id':%d,'version':%d}".formatted(id, at);
      mirror.send(
          (id + salt) % 2,
          null,
          "{'op':'%s','%s':%s,'source':{'name':'p','file':'bin.000001','pos':%d,'ts_ms':1000}}"
              .formatted(
                  history.get(at)[1] == 0 ? "d" : "u",
                  history.get(at)[1] == 0 ? "before" : "after",
                  row,
                  4 + at));
      salt += random.nextInt(8) == 0 ? 1 : 0;
      at -= random.nextInt(12) == 0 ? random.nextInt(Math.min(at, 9) + 1) : 0;
    }
    List<Integer> order = new ArrayList<>(mirror.arrivals());
    Collections.shuffle(order, random);
    Map<Integer, Integer> newest = new HashMap<>();
    Map<Integer, Integer> rows = new HashMap<>();
    for (String change : mirror.changes(order, () -> random.nextInt(10) == 0)) {
      String[] words = change.split("[ |]");
      int id = Integer.parseInt(words[1]);
      if (rows.compute(id, (any, old) -> words.length == 2 ? null : Integer.valueOf(words[2]))
          != null) {
        assertThat(rows.get(id)).isGreaterThanOrEqualTo(newest.getOrDefault(id, 0));
        newest.put(id, rows.get(id));
      }
    }
    Map<Integer, Integer> expected = new HashMap<>();
    IntStream.range(0, history.size())
        .forEach(
            at ->
                expected.compute(
                    history.get(at)[0], (any, old) -> history.get(at)[1] == 0 ? null : at));
    assertThat(rows).isEqualTo(expected);
  }
}
