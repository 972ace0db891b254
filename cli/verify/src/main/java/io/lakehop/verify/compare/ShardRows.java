package io.lakehop.verify.compare;

import io.lakehop.model.merge.Merge;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.state.MergedTable;
import io.lakehop.model.state.Shard;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of some shards in MySQL, as their merged table should have them. */
final class ShardRows implements RowSource {
  private final TableSchema merged;
  private final int originColumns;
  private final Map<List<String>, Mapped> shards = new LinkedHashMap<>();

  /** {@code positions} has, for each of a shard's columns, that of the merged table. */
  private record Mapped(MySqlRows rows, int[] positions) {}

  ShardRows(Merge merge) {
    this.merged = merge.schema();
    this.originColumns = merge.head().originColumns().size();
  }

  /**
   * Adds a shard, and says whether the merged table has taken up the columns that MySQL has.
   *
   * @param sent the shard's schema version that it has taken up
   */
  boolean add(MySqlRows rows, Shard input, TableSchema sent) {
    int[] positions =
        rows.schema().columns().stream()
            .mapToInt(
                own ->
                    sent.column(own.name())
                        .flatMap(
                            column -> merged.column(input.columns().getOrDefault(column.id(), -1)))
                        .filter(column -> column.type().holds(own.type()))
                        .map(merged.columns()::indexOf)
                        .orElse(-1))
            .toArray();
    Set<Integer> key =
        IntStream.of(rows.schema().keyPositions())
            .mapToObj(at -> positions[at])
            .collect(Collectors.toSet());
    boolean fits =
        IntStream.of(positions).allMatch(at -> at >= 0)
            && key.equals(
                IntStream.of(merged.keyPositions())
                    .filter(at -> at >= originColumns)
                    .boxed()
                    .collect(Collectors.toSet()));
    if (fits) {
      shards.put(MergedTable.originOf(input.table()), new Mapped(rows, positions));
    }
    return fits;
  }

  Set<List<String>> origins() {
    return shards.keySet();
  }

  /** The part of a key that names its shard. */
  List<String> originOf(List<String> key) {
    return key.subList(key.size() - originColumns, key.size());
  }

  @Override
  public void scan(Consumer<TextRow> each) throws SQLException {
    for (var shard : shards.entrySet()) {
      shard.getValue().rows.scan(inMerged(shard.getKey(), shard.getValue(), each));
    }
  }

  @Override
  public void lookUp(Collection<List<String>> keys, Consumer<TextRow> each) throws SQLException {
    List<Integer> keyPositions = IntStream.of(merged.keyPositions()).boxed().toList();
    for (var some : keys.stream().collect(Collectors.groupingBy(this::originOf)).entrySet()) {
      Mapped shard = shards.get(some.getKey());
      if (shard != null) {
        TableSchema own = shard.rows.schema();
        List<List<String>> ownKeys =
            some.getValue().stream()
                .map(
                    key ->
                        IntStream.of(own.keyPositions())
                            .mapToObj(
                                at ->
                                    asOwn(
                                        key.get(keyPositions.indexOf(shard.positions[at])),
                                        own.columns().get(at)))
                            .toList())
                .toList();
        shard.rows.lookUp(ownKeys, inMerged(some.getKey(), shard, each));
      }
    }
  }

  private static String asOwn(String text, Column own) {
    return own.type().kind() == ValueType.Kind.INT || own.type().kind() == ValueType.Kind.LONG
        ? text.replaceFirst("\\.\\d*$", "")
        : text;
  }

  private Consumer<TextRow> inMerged(List<String> origin, Mapped shard, Consumer<TextRow> each) {
    int[] key = merged.keyPositions();
    List<Column> own = shard.rows.schema().columns();
    return row -> {
      @Nullable String[] cells =
          Arrays.copyOf(origin.toArray(String[]::new), merged.columns().size());
      for (int i = 0; i < own.size(); i++) {
        String text = row.cells().get(i);
        cells[shard.positions[i]] =
            text == null
                ? null
                : widened(text, own.get(i).type(), merged.columns().get(shard.positions[i]).type());
      }
      each.accept(TextRow.of(cells, key, ""));
    };
  }

  private static String widened(String text, ValueType from, ValueType to) {
    if (from.kind() == ValueType.Kind.FLOAT && to.kind() == ValueType.Kind.DOUBLE) {
      return Double.toString(Float.parseFloat(text));
    }
    return from.scale() == to.scale()
        ? text
        : new BigDecimal(text).setScale(to.scale(), RoundingMode.UNNECESSARY).toPlainString();
  }
}
