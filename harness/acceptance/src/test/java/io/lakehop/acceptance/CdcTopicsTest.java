package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import io.lakehop.verify.compare.VerifyReport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Topics of changes that others write become mirrors and changelogs, in both stores. */
class CdcTopicsTest {
  private static final String CANAL =
      "{'database':'erp','table':'%s','es':%d,'isDdl':false,'pkNames':['id'],'type':'%s','mysqlType':{'id':'int','v':'varchar(9)'},'data':[%s]}";

  private static String debezium(int position, String op, String row) {
    return "{'op':'%s','%s':%s,'source':{'name':'p','db':'shop','table':'items','file':'bin.000001','pos':%d,'ts_ms':%d}}"
        .formatted(
            op, op.equals("d") ? "before" : "after", row, position, 1_700_000_000_000L + position);
  }

  @Test
  void mirrorsFollowNewColumnsTablesAndTopicsThroughAKill() {
    try (Mirror mirror =
            Mirror.ofStreams("cdc")
                .append(
                    """
          cdc.items: {topic: cdc-dbz.shop.items, format: debezium-json, mode: mirror}
          cdc.log: {topic: cdc-dbz.shop.items, format: debezium-json, mode: changelog}
          "cdc.*": {topic-pattern: "cdc-canal-.*", format: canal-json, mode: mirror}
        """
                        .stripTrailing());
        Topic items = new Topic(mirror, "cdc-dbz.shop.items").create(2);
        Topic canal = new Topic(mirror, "cdc-canal-1").create(1);
        Topic later = new Topic(mirror, "cdc-canal-2")) {
      items
          .sendJson(0, "{'id':1}", debezium(10, "r", "{'id':1,'n':1,'text':'long'}"))
          .sendJson(1, "{'id':2}", debezium(10, "r", "{'id':2,'n':2,'text':'b'}"));
      canal
          .sendJson(
              0,
              null,
              CANAL.formatted("a", 1000, "INSERT", "{'id':'1','v':'a'},{'id':'2','v':'b'}"))
          .sendJson(0, null, CANAL.formatted("b", 1000, "INSERT", "{'id':'1','v':'x'}"));
      Run run = mirror.start("run");
      mirror.awaitRows(run, "items", 2);
      mirror.awaitRows(run, "b", 1);

      items
          .sendJson(
              0,
              "{'id':1}",
              debezium(20, "u", "{'id':1,'n':1.5,'text':'__debezium_unavailable_value'}"))
          .sendJson(1, "{'id':3}", debezium(30, "c", "{'id':3,'n':3,'text':'c','added':true}"));
      later
          .create(1)
          .sendJson(0, null, CANAL.formatted("c", 2000, "INSERT", "{'id':'7','v':'new'}"));
      canal.sendJson(0, null, CANAL.formatted("a", 2000, "DELETE", "{'id':'1','v':'a'}"));
      mirror.awaitRows(run, "items", 3);
      mirror.awaitRows(run, "c", 1);
      items.sendJson(1, "{'id':2}", debezium(40, "d", "{'id':2}")).sendJson(1, "{'id':2}", null);
      run.close();
      assertThat(run.err()).doesNotContain("blocked");

      items
          .sendJson(1, "{'id':1}", debezium(10, "r", "{'id':1,'n':1,'text':'long'}"))
          .sendJson(0, "{'id':4}", debezium(50, "c", "{'id':4,'n':4,'last':'z'}"));
      mirror.sync();
      List<String> rows = List.of("1|1.5|long|null|null", "3|3.0|c|true|null", "4|4.0|null|null|z");
      assertThat(mirror.inBoth("SELECT * FROM @.items ORDER BY id")).isEqualTo(rows);
      assertThat(mirror.inBoth("SELECT _op, id FROM @.log ORDER BY _position, id"))
          .containsExactly("r|1", "r|1", "r|2", "u|1", "c|3", "d|2", "c|4");
      assertThat(
              mirror.inBoth(
                  "SELECT * FROM @.a UNION ALL SELECT * FROM @.b UNION ALL SELECT * FROM @.c ORDER BY id"))
          .containsExactly("1|x", "2|b", "7|new");
      assertThat(mirror.verdicts().tables())
          .extracting(VerifyReport.Table::result)
          .hasSize(10)
          .containsOnly("equal");

      mirror.spark("UPDATE cdc.items SET text = 'wrong' WHERE id = 3");
      assertThat(mirror.verdicts().findings())
          .contains("cdc.items (id=3): text is 'c' in the topic and 'wrong' in the lake");
      mirror.start("replay", "--table", "cdc.items", "--from", "earliest").exits(0);
      assertThat(mirror.inBoth("SELECT * FROM @.items ORDER BY id")).isEqualTo(rows);
    }
  }

  @Test
  void initWritesAConfigThatCheckShowsAndABadRecordBlocksTheMirror() {
    try (Mirror mirror = Mirror.ofStreams("begin");
        Topic topic = new Topic(mirror, "begin.shop.items").create(1)) {
      topic.sendJson(0, "{'id':1}", debezium(10, "r", "{'id':1,'name':'first'}"));
      mirror
          .start(
              "init",
              "-c",
              "own.yaml",
              "--topic",
              "begin.shop.items",
              "--bootstrap-servers",
              Servers.kafka().bootstrapServers())
          .exits(0);
      assertThat(mirror.folder.resolve("own.yaml"))
          .content()
          .contains("shop.items:", "format: debezium-json", "key: [id]", "name: string");
      assertThat(mirror.start("check", "-c", "own.yaml").exits(0).out())
          .containsPattern("name +string +first");

      topic
          .sendJson(0, "{'id':1}", "{'op':")
          .sendJson(0, "{'id':2}", debezium(20, "c", "{'id':2,'name':'second'}"));
      mirror
          .append(
              "  begin.t: {topic: begin.shop.items, format: debezium-json, mode: mirror, targets: [iceberg]}")
          .syncAllowingBlocks();
      assertThat(mirror.reports("t").get(0).problem().message())
          .contains("Offset 1 of partition 0");
      assertThat(mirror.spark("SELECT name FROM begin.t").lines()).containsExactly("first");
    }
  }

  @Test
  @Tag("full")
  void aMergedMirrorOutlivesATopicAndANewShardButNotATruncate() {
    String ddl =
        "{'database':'erp','table':'part_2','es':3000,'isDdl':true,'type':'%s','sql':'%1$s TABLE part_2'}";
    try (Mirror mirror =
            Mirror.ofStreams("parts")
                .append(
                    "  parts.t: {topic-pattern: 'parts-.', source-table: 'erp.part_*', format: canal-json, mode: mirror}");
        Topic first = new Topic(mirror, "parts-1").create(1);
        Topic second = new Topic(mirror, "parts-2").create(2)) {
      first.sendJson(0, null, CANAL.formatted("part_1", 1000, "INSERT", "{'id':'1','v':'a'}"));
      mirror.sync();
      first.delete();
      second
          .sendJson(0, null, ddl.formatted("CREATE"))
          .sendJson(1, null, CANAL.formatted("part_2", 4000, "INSERT", "{'id':'2','v':'b'}"));
      mirror.sync();
      assertThat(mirror.verdicts().tables())
          .extracting(VerifyReport.Table::result, VerifyReport.Table::expiredRows)
          .containsOnly(tuple("equal", 1L));
      second.sendJson(0, null, ddl.formatted("TRUNCATE"));
      mirror.syncAllowingBlocks();
      assertThat(mirror.reports("t").get(0).problem().message())
          .contains("TRUNCATE of one of the tables");
      assertThat(mirror.inBoth("SELECT * FROM @.t ORDER BY id")).containsExactly("1|a", "2|b");
    }
  }

  @Test
  @Tag("full")
  void aReplayKeepsTheValuesThatMinimalRowsLeftOut() {
    String maxwell = "{'database':'d','table':'t','ts':%d,'type':'%s','data':{%s}%s}";
    try (Mirror mirror =
            Mirror.ofStreams("minimal")
                .append(
                    "  minimal.t: {topic: minimal, format: maxwell-json, mode: mirror, key: [id]}");
        Topic topic = new Topic(mirror, "minimal").create(1)) {
      topic
          .sendJson(0, null, maxwell.formatted(1, "insert", "'id':1,'v':'kept'", ""))
          .sendJson(0, null, maxwell.formatted(2, "update", "'id':2", ",'old':{'id':1}"));
      mirror.sync();
      topic.expireBelow(0, 1);
      mirror.start("replay", "--table", "minimal.t", "--from", "earliest").exits(0);
      assertThat(mirror.inBoth("SELECT * FROM @.t")).containsExactly("2|kept");
    }
  }

  @Test
  @Tag("full")
  void anEmptyTopicIsNoProblemAndAPatternWithNoTopicIsOne() {
    try (Mirror mirror =
            Mirror.ofStreams("vacant")
                .append("  vacant.t: {topic: vacant, format: canal-json, mode: mirror}")
                .append("  vacant.u: {topic: vacant, format: json}");
        Topic topic = new Topic(mirror, "vacant")) {
      topic.create(1);
      mirror.catchUp(0);
      assertThat(
              mirror.append("  typo.*: {topic-pattern: 'vacnt.*', format: json}").catchUp(1).err())
          .contains("No topic matches vacnt.*");
    }
  }

  @Test
  @Tag("full")
  void aMirrorWithUnsentValuesIsBuiltAgainOnlyFromATopicThatIsNotCompacted() {
    String key = "{'id':1}";
    try (Mirror mirror =
            Mirror.ofStreams("toast")
                .append(
                    "  toast.t: {topic: toast.shop.items, format: debezium-json, mode: mirror}");
        Topic topic = new Topic(mirror, "toast.shop.items").create(1)) {
      String row = "{'id':1,'n':%s,'text':'__debezium_unavailable_value'}";
      topic
          .sendJson(0, key, debezium(10, "r", "{'id':1,'n':1,'text':'long'}"))
          .sendJson(0, key, debezium(20, "u", row.formatted(2)));
      mirror.sync();
      topic.sendJson(0, key, debezium(30, "u", row.formatted(2.5)));
      mirror.sync();
      topic.set("cleanup.policy", "compact");
      topic.sendJson(0, key, debezium(40, "u", row.formatted("'x'")));
      mirror.syncAllowingBlocks();
      assertThat(mirror.reports("t").get(0).problem().message()).contains("expired or compacted");
      assertThat(mirror.inBoth("SELECT * FROM @.t")).containsExactly("1|2.5|long");
    }
  }

  @Test
  void eventsGiveNestedColumnsAndTheRecordsOwnParts() {
    try (Mirror mirror =
            Mirror.ofStreams("nested")
                .append(
                    """
          nested.t:
            topic: nested
            format: json
            columns:
              tags: array<string>
              counts: map<string, int>
              items: array<row<sku string, price decimal(6,2)>>
              city: {type: string, from: address.city}
              at: {type: timestamptz, pattern: "dd/MMM/yyyy:HH:mm:ss Z"}
              who: {type: string, from: $key}
              trace: {type: string, from: $headers.trace}
              sent: {type: bigint, from: $timestamp}
        """
                        .stripTrailing());
        Topic topic = new Topic(mirror, "nested").create(1)) {
      long now = System.currentTimeMillis();
      String value =
          "{'tags':['a',null],'counts':{'x':1},'items':[{'sku':'s','price':1.5}],'address':{'city':'Oslo'},'at':'05/Jan/2024:10:00:00 +0100'}";
      topic.send(
          new ProducerRecord<>(
              "nested",
              0,
              now,
              "ann".getBytes(UTF_8),
              value.replace('\'', '"').getBytes(UTF_8),
              List.of(new RecordHeader("trace", "t1".getBytes(UTF_8)))));
      topic.sendJson(0, null, "[{'tags':[]},{'counts':{}}]");
      mirror.sync();
      assertThat(
              mirror.inBoth(
                  "SELECT CAST(tags AS STRING), counts['x'], items[0].price, city, unix_seconds(at), who, trace, sent FROM @.t WHERE _kafka_offset = 0"))
          .containsExactly("[a, null]|1|1.50|Oslo|1704445200|ann|t1|" + now);
      assertThat(
              mirror.inBoth(
                  "SELECT CAST(tags AS STRING), CAST(counts AS STRING) FROM @.t WHERE _kafka_offset = 1 ORDER BY 1"))
          .containsExactly("null|{}", "[]|null");
      assertThat(mirror.verdicts().equal()).isTrue();
    }
  }

  @Test
  void avroIsReadWithTheSchemasOfARegistryThatAsksForALogin() throws IOException {
    String row =
        "{'type':'record','name':'Value','fields':[{'name':'id','type':'%s'},{'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':6,'scale':2}},{'name':'at','type':{'type':'long','connect.name':'io.debezium.time.MicroTimestamp'}}]}";
    List<Schema> schemas =
        Stream.of("int", "long")
            .map(
                id ->
                    "{'type':'record','name':'Envelope','fields':[{'name':'before','type':['null',%s]},{'name':'after','type':['null','Value']},{'name':'op','type':'string'}]}"
                        .formatted(row.formatted(id)))
            .map(text -> new Schema.Parser().parse(text.replace('\'', '"')))
            .toList();
    HttpServer registry =
        registry(
            schemas,
            "Basic " + Base64.getEncoder().encodeToString("ann:right-secret".getBytes(UTF_8)));
    try (Mirror mirror =
            Mirror.ofStreams("avro")
                .replace(
                    "kafka:\n",
                    "kafka:\n  schema-registry: {url: 'http://127.0.0.1:%d', user: ann, password: wrong-secret}\n"
                        .formatted(registry.getAddress().getPort()))
                .append("  avro.t: {topic: avro, format: debezium-avro, mode: mirror, key: [id]}");
        Topic topic = new Topic(mirror, "avro").create(1)) {
      String change =
          "{'before':null,'after':{'Value':{'id':%d,'price':'\\u0004\\u00d2','at':1}},'op':'c'}";
      topic.sendBytes(0, null, avro(schemas, 0, change.formatted(1)));
      assertThat(mirror.problems())
          .singleElement()
          .asString()
          .contains("refuses the login")
          .doesNotContain("secret");
      mirror.replace("wrong-secret", "right-secret").sync();
      topic.sendBytes(0, null, avro(schemas, 1, change.formatted(5_000_000_000L)));
      mirror.sync();
      assertThat(mirror.inBoth("SELECT id, price, CAST(at AS STRING) FROM @.t ORDER BY id"))
          .containsExactly(
              "1|12.34|1970-01-01 00:00:00.000001", "5000000000|12.34|1970-01-01 00:00:00.000001");
    } finally {
      registry.stop(0);
    }
  }

  /** Serves the one call of Confluent's API that a reader needs. */
  private static HttpServer registry(List<Schema> schemas, String login) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/schemas/ids/",
        call -> {
          try (call) {
            boolean isKnown = login.equals(call.getRequestHeaders().getFirst("Authorization"));
            Schema schema =
                schemas.get(Integer.parseInt(call.getRequestURI().getPath().replaceAll("\\D", "")));
            call.sendResponseHeaders(isKnown ? 200 : 401, 0);
            call.getResponseBody()
                .write(
                    new ObjectMapper()
                        .writeValueAsBytes(
                            isKnown ? Map.of("schema", schema.toString()) : Map.of()));
          }
        });
    server.start();
    return server;
  }

  private static byte[] avro(List<Schema> schemas, int id, String json) throws IOException {
    Schema schema = schemas.get(id);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write(ByteBuffer.allocate(5).putInt(1, id).array());
    new GenericDatumWriter<>(schema)
        .write(
            new GenericDatumReader<>(schema)
                .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"'))),
            EncoderFactory.get().directBinaryEncoder(bytes, null));
    return bytes.toByteArray();
  }
}
