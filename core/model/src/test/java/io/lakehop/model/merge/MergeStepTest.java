package io.lakehop.model.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.error.Problem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.state.Shard;
import io.lakehop.model.state.TableState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MergeStepTest {
  private static final TableName MERGED = new TableName("shop", "orders").asMerged();
  private static final String USUAL = "1 id INT, 2 total INT, 3 note STRING";

  private final Map<String, ShardSource> sources = new TreeMap<>();
  private Merge merge;
  private MergeStep last;

  /**
   * Gives a shard its next version. Each column is its id, its name and its kind, and the first is
   * the key.
   */
  private void alter(String shard, String columns) {
    ShardSource old = sources.get(shard);
    List<TableSchema> versions = new ArrayList<>(old == null ? List.of() : old.versions());
    List<Column> all =
        Stream.of(columns.split(", "))
            .map(text -> text.split(" "))
            .map(
                words ->
                    new Column(
                        Integer.parseInt(words[0]),
                        words[1],
                        words[2].equals("DECIMAL")
                            ? ValueType.decimal(14, 2)
                            : ValueType.of(ValueType.Kind.valueOf(words[2])),
                        "",
                        null,
                        List.of()))
            .toList();
    TableName name = new TableName("shop", shard);
    versions.add(new TableSchema(name, versions.size() + 1, all, List.of(all.get(0).name()), 0));
    sources.put(
        shard,
        new ShardSource(
            name,
            feed(shard, old == null ? "first" : old.feed().generation(), versions.size(), true),
            versions,
            false));
  }

  private static Feed feed(String topic, String generation, int version, boolean isLoaded) {
    long first = generation.equals("first") ? 0 : 5;
    return new Feed(
        topic,
        topic,
        generation,
        Mode.MIRROR,
        version,
        List.of(first),
        List.of(9L),
        false,
        isLoaded,
        null,
        0,
        null);
  }

  private void change(String shard, String generation, boolean isLoaded, boolean isRetired) {
    ShardSource old = sources.get(shard);
    sources.put(
        shard,
        new ShardSource(
            old.table(),
            feed(shard, generation, old.versions().size(), isLoaded),
            old.versions(),
            isRetired));
  }

  /** Takes the next step, and gives the table's columns after its origin. */
  private String step() {
    last = MergeStep.of(MERGED, Optional.empty(), merge, 0, List.copyOf(sources.values()));
    merge = last.merge();
    return merge.schema().columns().stream()
        .skip(2)
        .map(column -> column.name() + " " + column.type().kind())
        .collect(Collectors.joining(", "));
  }

  private void begin(String... shards) {
    Stream.of(shards).forEach(shard -> alter(shard, USUAL));
    step();
  }

  private List<Long> epochs() {
    return merge.shards().stream().map(Shard::epoch).toList();
  }

  @Test
  void aColumnComesWithTheFirstShardAndGoesWithTheLast() {
    begin("a", "b");
    String generation = merge.head().generation();
    alter("a", "1 id INT, 2 total LONG, 4 tax INT");
    assertThat(step()).isEqualTo("id INT, total LONG, note STRING, tax INT");
    assertThat(epochs()).as("a's old notes must go").containsExactly(2L, 1L);
    alter("b", "1 id INT, 2 total LONG, 4 tax INT");
    assertThat(step()).isEqualTo("id INT, total LONG, tax INT");
    assertThat(epochs()).containsExactly(2L, 1L);
    assertThat(merge.head().generation()).isEqualTo(generation);
  }

  @Test
  void aRenamedColumnStaysOneColumnEvenForAShardThatIsBornWithTheNewName() {
    begin("a", "b");
    int id = merge.schema().column("note").orElseThrow().id();
    alter("a", "1 id INT, 2 total INT, 3 remark STRING");
    step();
    alter("c", "1 id INT, 2 remark STRING, 3 total INT");
    assertThat(step()).isEqualTo("id INT, total INT, note STRING");
    alter("b", "1 id INT, 2 total INT, 3 remark STRING");
    assertThat(step()).isEqualTo("id INT, total INT, remark STRING");
    assertThat(merge.schema().column("remark").orElseThrow().id()).isEqualTo(id);
    assertThat(epochs()).containsOnly(1L);
  }

  @Test
  void theOddShardIsRefusedEvenIfItComesFirst() {
    alter("a", "1 id INT, 2 total STRING");
    alter("d", "2 total INT, 1 id INT");
    begin("b", "c");
    assertThat(last.refused().keySet()).extracting(TableName::table).containsExactly("a", "d");
    assertThat(last.refused().values())
        .extracting(Problem::message)
        .satisfiesExactly(
            type -> assertThat(type).contains("column total"),
            key -> assertThat(key).contains("its key is (total)"));
  }

  @Test
  void noTypeHasTheTableRebuiltWhileAShardIsLeftOut() {
    begin("a", "b");
    String generation = merge.head().generation();
    alter("a", "1 id INT, 2 total STRING, 3 note STRING");
    alter("b", "1 id INT, 2 total DECIMAL, 3 note STRING");
    assertThat(step()).contains("total INT");
    assertThat(merge.head().generation()).isEqualTo(generation);
    assertThat(last.refused().get(new TableName("shop", "b")).message())
        .contains("would lose the rows of shop.a");
    alter("a", USUAL);
    assertThat(step()).contains("total DECIMAL");
    assertThat(merge.head().generation()).isNotEqualTo(generation);
  }

  @Test
  void aNewTableOfARemovedShardsNameInheritsNoColumns() {
    begin("a", "b");
    sources.remove("a");
    alter("a", "1 id INT, 2 total INT, 3 city STRING");
    ShardSource again = sources.get("a");
    sources.put(
        "a",
        new ShardSource(again.table(), feed("other", "second", 1, true), again.versions(), false));
    assertThat(step()).isEqualTo("id INT, total INT, note STRING, city STRING");
  }

  @Test
  void aRetiredShardHoldsNoColumnBack() {
    begin("a", "b");
    change("b", "first", true, true);
    alter("a", "1 id INT, 2 sum INT");
    assertThat(step()).isEqualTo("id INT, sum INT");
  }

  @Test
  void aNewGenerationReplacesOneShardOnceItIsLoaded() {
    begin("a", "b");
    change("a", "second", false, false);
    step();
    assertThat(last.records()).isEmpty();
    change("a", "second", true, false);
    step();
    Map<TableName, TableState> states = new HashMap<>();
    sources
        .values()
        .forEach(
            source ->
                states.put(
                    source.table(),
                    TableState.of(source.table(), TableState.Phase.LIVE, source.feed())));
    Feed feed = merge.state(1, states, List.of()).feed();
    assertThat(feed.endOffsets()).containsExactly(2L, 9L, 1L, 9L);
    assertThat(feed.resumedAt(List.of(1L, 3L, 1L, 4L))).containsExactly(1L, 5L, 1L, 4L);
  }

  @Property(tries = 300, seed = "1")
  void altersInAnyOrderEndInTheColumnsThatAllShardsHave(@ForAll long seed) {
    Random random = new Random(seed);
    sources.clear();
    merge = null;
    List<String> history = new ArrayList<>(List.of(USUAL));
    for (int id = 4; id < 9; id++) {
      List<String> columns = new ArrayList<>(List.of(history.get(history.size() - 1).split(", ")));
      int at = random.nextInt(columns.size());
      switch (random.nextInt(4)) {
        case 0 -> columns.set(at, columns.get(at).replace("INT", "LONG"));
        case 1 -> columns.set(at, columns.get(at).replaceFirst(" \\w+ ", " r" + id + " "));
        case 2 ->
            columns.removeIf(
                column -> at > 0 && column.equals(history.get(history.size() - 1).split(", ")[at]));
        default -> columns.add(id + " c" + id + " INT");
      }
      history.add(String.join(", ", columns));
    }
    begin("a", "b", "c");
    for (String columns : history.subList(1, history.size())) {
      List<String> order = new ArrayList<>(sources.keySet());
      Collections.shuffle(order, random);
      for (String shard : order) {
        alter(shard, columns);
        if (random.nextBoolean()) {
          step();
          assertThat(last.refused()).isEmpty();
          assertThat(merge.shards())
              .allSatisfy(
                  each ->
                      assertThat(Column.ids(merge.schema().columns()))
                          .containsAll(each.columns().values()));
        }
      }
    }
    assertThat(step().split(", "))
        .containsExactlyInAnyOrder(
            history.get(history.size() - 1).replaceAll("\\b\\d+ ", "").split(", "));
    step();
    assertThat(last.records()).isEmpty();
  }
}
