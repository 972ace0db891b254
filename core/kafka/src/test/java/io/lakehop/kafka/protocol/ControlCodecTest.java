package io.lakehop.kafka.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.config.Store;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Comments;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.schema.ValueType.Kind;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.DerivedState;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.OldestVersion;
import io.lakehop.model.state.RenamedColumns;
import io.lakehop.model.state.ResumePoint;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.SchemaVersion;
import io.lakehop.model.state.StreamStart;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableTraits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ControlCodecTest {
  private static final TableName TABLE = new TableName("my db", "2nd");
  private static final BinlogPosition POSITION = new BinlogPosition("binlog.000007", 154);

  private static Optional<ControlRecord> decode(String json) {
    return ControlCodec.decode("shop.control", json.getBytes(UTF_8));
  }

  /** Topics outlive releases: these bytes must always read as these records. */
  private static final Feed FEED =
      new Feed(
          "shop.t",
          "id",
          "g",
          Mode.CHANGELOG,
          2,
          List.of(0L, 1L),
          List.of(5L, 6L),
          true,
          false,
          null,
          0,
          null);

  private static final TableSchema CONCEALING =
      new TableSchema(
          TABLE,
          3,
          List.of(new Column(1, "k", ValueType.of(Kind.STRING), "int", null, List.of(), Mask.HASH)),
          List.of("k"),
          0,
          List.of(new TableSchema.Excluded("ssn", 0)),
          "0123456789abcdef");

  private static final TableTraits TRAITS =
      new TableTraits(
          TABLE,
          "latin1",
          "PRIMARY",
          List.of("k"),
          List.of("g"),
          List.of("k"),
          List.of("g"),
          "",
          false,
          true,
          null,
          Comments.NONE);

  @Test
  void readsFormatOne() throws IOException {
    List<TableState.KeyRange> ranges = List.of(new TableState.KeyRange(List.of("7"), List.of()));
    TableState.Read read = new TableState.Read(POSITION, List.of(3L, 4L), ranges, 8, 9, POSITION);
    List<ControlRecord> records =
        List.of(
            new SchemaVersion(
                new TableSchema(
                    TABLE,
                    2,
                    List.of(
                        new Column(
                            1, "名", ValueType.decimal(20, 0), "bigint unsigned", null, List.of()),
                        new Column(
                            3,
                            "称",
                            ValueType.of(Kind.STRING),
                            "enum('a')",
                            "utf8mb4",
                            List.of("a"))),
                    List.of("名"),
                    1)),
            new TableState(
                TABLE,
                TableState.Phase.STALE,
                "why",
                FEED,
                POSITION,
                POSITION,
                read,
                new TableState.Counts(1, 2, 3),
                "r",
                null,
                null,
                null,
                null,
                null),
            new ResumePoint(
                "server_id 1",
                POSITION,
                1_700_000_000,
                "0-1-7",
                POSITION,
                Map.of("x", List.of(TABLE))),
            new Mark(POSITION, 1_700_000_000_000L, 12, 0),
            new LakeState(
                TABLE,
                Store.HIVE,
                "g",
                List.of(5L, 6L),
                List.of(4L, 6L),
                2,
                10,
                3,
                1,
                0,
                null,
                null,
                false),
            new StreamStart(TABLE, "id", "latest", List.of(7L, 8L)),
            new ResyncRequest(TABLE, "r", true),
            new Heartbeat(Heartbeat.Hop.CDC_TO_KAFKA, 1_700_000_000_000L, 0, null, null),
            new SchemaVersion(CONCEALING),
            new RenamedColumns(TABLE, List.of("mail")),
            TRAITS,
            new DerivedState(
                TABLE,
                DerivedState.Phase.COMPUTING,
                1_700_000_000_000L,
                List.of("shop.orders"),
                1_700_000_001_000L,
                7,
                0,
                "it is new",
                null,
                false));
    assertStoredAs(records);
  }

  private static void assertStoredAs(List<ControlRecord> records) throws IOException {
    List<String> stored = Files.readAllLines(Path.of("src/test/resources/control-format-1.jsonl"));
    assertThat(stored.stream().map(line -> decode(line).orElseThrow()))
        .containsExactlyElementsOf(records);
    for (ControlRecord record : records) {
      assertThat(
              ControlCodec.decode(
                  "shop.control", ControlCodec.encode("shop.control", record).value()))
          .contains(record);
    }
  }

  @Test
  void whatWasAddedWithinTheFormatSurvives() {
    List<ControlRecord> records =
        List.of(
            new Mark(
                POSITION,
                1,
                2,
                3,
                4,
                5,
                new Mark.Replica("stopped", true),
                new Mark.Server("sync_binlog = 0", "0-1-2"),
                null),
            new OldestVersion(TABLE, 3),
            new TableTraits(
                TABLE,
                "latin1",
                "",
                List.of(),
                List.of("g", "h"),
                List.of(),
                List.of("h"),
                "innodb",
                true,
                true,
                null,
                Comments.NONE),
            new TableState(
                TABLE,
                TableState.Phase.LIVE,
                null,
                null,
                POSITION,
                null,
                null,
                new TableState.Counts(0, 0, 0),
                null,
                null,
                new TableState.UncheckedKeys(POSITION, 7, List.of(4L)),
                null,
                null,
                null),
            JobState.failed(
                Heartbeat.Hop.KAFKA_TO_LAKE, new Problem(ProblemCode.LAKE_AWAY, "away")),
            LakeState.blocked(
                TABLE,
                Store.HIVE,
                "g",
                List.of(1L),
                new Problem(ProblemCode.LOST_RECORDS, "lost", Map.of(Problem.FROM, "0:7"))));
    for (ControlRecord record : records) {
      assertThat(ControlCodec.decode("c", ControlCodec.encode("c", record).value()))
          .contains(record);
    }
  }

  @Test
  void aProblemIsStoredAsTextBesideItsCode() {
    LakeState blocked =
        LakeState.blocked(
            TABLE, Store.HIVE, "g", List.of(1L), new Problem(ProblemCode.NO_KEY, "why"));
    String stored = new String(ControlCodec.encode("c", blocked).value(), UTF_8);
    assertThat(stored).contains("\"problem\":\"why\"", "\"problemCode\":\"NO_KEY\"");
    for (String ofAnotherRelease :
        List.of(
            stored.replace("problemCode", "x").replace("problemArguments", "y"),
            stored.replace("NO_KEY", "YET_TO_COME"))) {
      assertThat(decode(ofAnotherRelease).orElseThrow().problem())
          .isEqualTo(new Problem(ProblemCode.UNKNOWN, "why"));
    }
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"ARRAY", "MAP", "ROW"})
  void everyTypeSurvivesAvro(Kind kind) {
    ValueType type = kind == Kind.DECIMAL ? ValueType.decimal(38, 38) : ValueType.of(kind);
    SchemaVersion schema =
        new SchemaVersion(
            new TableSchema(
                TABLE,
                1,
                List.of(
                    new Column(1, "k", type, "x", null, List.of()),
                    new Column(2, "v", type, "x", null, List.of())),
                List.of("k"),
                0));
    assertThat(ControlCodec.decode("c", ControlCodec.encode("c", schema).value())).contains(schema);
  }

  @Test
  void aLaterFormatAsksForAnUpgrade() {
    assertThatThrownBy(() -> decode("{\"format\":2,\"kind\":\"mark\"}"))
        .hasMessageContaining("Upgrade Lakehop");
    assertThatThrownBy(() -> decode("hello")).hasMessageContaining("that Lakehop did not write");
    assertThat(decode("{\"format\":1,\"kind\":\"yet to come\"}")).isEmpty();
  }

  @Test
  void topicNamesAreLegalAndDistinct() {
    assertThat(TopicNames.of("shop", new TableName("db", "order_items")))
        .isEqualTo("shop.db.order_items");
    assertThat(TopicNames.of("shop", new TableName("a.b", "c d")))
        .isEqualTo("shop.a-u002eb.c-u0020d");
    assertThat(TopicNames.of("shop", new TableName("db", "名".repeat(63) + "a")))
        .hasSize(249)
        .isNotEqualTo(TopicNames.of("shop", new TableName("db", "名".repeat(63) + "b")));
  }

  @Test
  void aFileNumberThatGainsADigitComesLater() {
    assertThat(new BinlogPosition("binlog.1000000", 4))
        .isGreaterThan(new BinlogPosition("binlog.999999", 900));
  }
}
