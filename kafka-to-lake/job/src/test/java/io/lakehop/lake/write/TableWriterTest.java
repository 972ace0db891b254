package io.lakehop.lake.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.iceberg.parquet.DataFileRows;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.NewFile;
import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.table.LocalLake;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

/** The writers of mirrors and of streams, on a real catalog. */
class TableWriterTest {
  private static final String STREAM =
      "streams: {db.t: {topic: topic, format: csv, on-error: %s, columns: {n: int}}}";

  @TempDir Path folder;
  private LocalLake lake;
  private TargetTable target;
  private Table table;
  private TableWriter writer;

  @AfterEach
  void close() {
    writer.abandon();
    lake.close();
  }

  private void openMirror(ValueType.Kind key) throws IOException {
    lake = LocalLake.in(folder, "");
    open(LocalLake.mirror("first", key), new OffsetSet());
  }

  private void openStream(String onError, OffsetSet present) throws IOException {
    lake = LocalLake.in(folder, STREAM.formatted(onError));
    open(lake.stream(), present);
  }

  private void open(SourceTopic source, OffsetSet present) {
    target = lake.target(source);
    target.destinations().forEach(each -> lake.create(each, source.feed()));
    table = lake.lake().load(target.rows().place());
    writer = TableWriter.of(lake.config(), lake.lake(), target, table, List.of(), present);
  }

  /** Single quotes stand for double ones. */
  private static byte[] bytes(String text) {
    return text == null ? null : text.replace('\'', '"').getBytes(UTF_8);
  }

  private Optional<Problem> add(long offset, int version, String key, String value)
      throws IOException {
    TopicRecord record = new TopicRecord(offset, 0, version, bytes(key), bytes(value), null);
    return writer.add(new Fetched.Records(target, 0, offset, offset + 1, List.of(record)));
  }

  private Optional<Problem> addLines(String... lines) throws IOException {
    List<TopicRecord> records =
        IntStream.range(0, lines.length)
            .mapToObj(i -> new TopicRecord(i, 0, 0, null, bytes(lines[i]), null))
            .toList();
    return writer.add(new Fetched.Records(target, 0, 0, lines.length, records));
  }

  private static List<String> rows(Table table, Changes changes, String... names)
      throws IOException {
    List<String> rows = new ArrayList<>();
    for (NewFile file : changes.files()) {
      DataFileRows.read(
          table,
          file.file(),
          new RoaringBitmap(),
          table.schema().select(names),
          (row, position) ->
              rows.add(
                  IntStream.range(0, names.length)
                      .mapToObj(i -> String.valueOf(row.get(i, Object.class)))
                      .collect(Collectors.joining(" "))));
    }
    return rows;
  }

  @Test
  void aMirrorGetsTheLastChangeOfEachKeyInKeyOrder() throws IOException {
    openMirror(ValueType.Kind.INT);
    add(0, 2, "{'id':3}", "replaced, and so never parsed");
    add(1, 1, "{'id':-1}", "{'id':-1,'n':1}");
    add(2, 2, "{'id':2}", "{'id':2,'n':2,'note':'deleted'}");
    add(3, 2, "{'id':3}", null);
    add(4, 2, "{'id':3}", "{'id':3,'n':null,'note':'é'}");
    add(5, 2, "{'id':2}", null);
    add(6, RowHeaders.EARLIER_GENERATION, "{'other':1}", null);
    ChangeBatch batch = writer.flush().orElseThrow();
    assertThat(rows(table, batch.rows(), "id", "n", "note"))
        .containsExactly("-1 1 null", "3 null é");
    assertThat(batch.rows().deleted().size()).isOne();
    assertThat(batch.rows().deleted().get(0).rank()).isEqualTo(2);
    assertThat(batch.ranges()).isEqualTo(Map.of(0, new OffsetRange(0, 7, 7, OffsetRange.NO_TIME)));
    assertThat(writer.bufferedBytes()).isZero();
    assertThat(writer.flush()).isEmpty();
  }

  @Test
  void keysWithALongCommonPrefixStayApartAndInOrder() throws IOException {
    openMirror(ValueType.Kind.STRING);
    Random random = new Random(1);
    Map<String, Integer> expected = new TreeMap<>();
    for (int n = 0; n < 2000; n++) {
      String id = (random.nextBoolean() ? "customer-" : "") + random.nextInt(100);
      boolean deletes = random.nextInt(4) == 0;
      add(
          n,
          1,
          "{'id':'%s'}".formatted(id),
          deletes ? null : "{'id':'%s','n':%d}".formatted(id, n));
      expected.put(id, deletes ? null : n);
    }
    int keys = expected.size();
    expected.values().removeIf(Objects::isNull);
    Changes changes = writer.flush().orElseThrow().rows();
    assertThat(rows(table, changes, "id", "n"))
        .isEqualTo(
            expected.entrySet().stream().map(row -> row.getKey() + " " + row.getValue()).toList());
    assertThat(changes.deleted().size()).isEqualTo(keys - expected.size());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      3 | {'id':1}    | {'id':1,'n':1}       | Offset 5 of partition 0 | Lakehop did not write it
      1 |             | {'id':1,'n':1}       | Offset 5 of partition 0 | Lakehop did not write it
      1 | {'id':null} | {'id':1,'n':1}       | Offset 5 of partition 0 | its key holds a null
      1 | {'id':1}    | {'id':1,'n':'1'}     | A record                | it has no int for column n
      1 | {'id':1}    | {'id':1,'n':1,'x':1} | A record                | it has more than the table's columns
      """)
  void aForeignRecordBlocksAMirror(int version, String key, String row, String which, String why)
      throws IOException {
    openMirror(ValueType.Kind.INT);
    assertThatThrownBy(
            () -> {
              add(5, version, key, row);
              writer.flush();
            })
        .isInstanceOfSatisfying(
            TableProblem.class,
            thrown -> assertThat(thrown.problem().code()).isEqualTo(ProblemCode.DAMAGED_TOPIC))
        .hasMessageStartingWith("%s in topic topic can't be applied: %s.", which, why);
  }

  @Test
  void aStreamSetsBadRecordsAsideAndSkipsThoseThatHaveRows() throws IOException {
    OffsetSet present = new OffsetSet();
    present.add(0, 2L);
    openStream("dead-letter", present);
    assertThat(addLines("10", "x", "12", "13")).isEmpty();
    ChangeBatch batch = writer.flush().orElseThrow();
    assertThat(rows(table, batch.rows(), "n", "_kafka_offset")).containsExactly("10 0", "13 3");
    Table deadLetters = lake.lake().load(target.deadLetters().place());
    assertThat(rows(deadLetters, batch.deadLetters(), "_reason", "_kafka_offset"))
        .containsExactly("column n holds no int 1");
    assertThat(batch.ranges().get(0).to()).isEqualTo(4);
  }

  @Test
  void aStreamThatBlocksStopsJustBeforeTheBadRecord() throws IOException {
    openStream("block", new OffsetSet());
    assertThat(addLines("10", "x", "12").map(Problem::code)).contains(ProblemCode.BAD_RECORD);
    ChangeBatch batch = writer.flush().orElseThrow();
    assertThat(rows(table, batch.rows(), "n")).containsExactly("10");
    assertThat(batch.ranges().get(0).to()).isEqualTo(1);
  }

  @Test
  void anAbandonedWriterLeavesOnlyTheFilesThatItHandedOver() throws IOException {
    openStream("block", new OffsetSet());
    addLines("1");
    String kept = writer.flush().orElseThrow().rows().files().get(0).file().location();
    add(1, 0, null, "2");
    writer.abandon();
    try (Stream<Path> files = Files.walk(folder)) {
      assertThat(files.map(Path::toString).filter(name -> name.endsWith(".parquet")))
          .singleElement()
          .matches(kept::endsWith);
    }
  }
}
