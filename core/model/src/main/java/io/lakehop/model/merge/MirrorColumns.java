package io.lakehop.model.merge;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.state.MergedTable;
import io.lakehop.model.state.Shard;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out a merged mirror's next columns from those of its shards.
 *
 * <p>A shard's column goes to the merged column of its name. Failing that, it stays where it was,
 * or joins a column that another shard has renamed so, or is new. A merged column keeps its name
 * while any shard uses that, and stays while any shard has it. Retired shards count for neither,
 * since no ALTER will ever reach them.
 */
final class MirrorColumns {
  private final Merge merge;
  private final List<ShardSource> due;
  private final Map<TableName, Shard> inputs;
  private final Map<TableName, Member> members = new TreeMap<>();
  private final Map<Integer, Column> columns = new LinkedHashMap<>();
  private final Map<String, Integer> aliases = new HashMap<>();
  private final List<TableName> unread;
  private final int lastStoredId;
  private List<Integer> key = List.of();
  private int lastId;

  /** A shard in one schema version, with the merged column's id for each of its own. */
  private record Member(TableSchema schema, Map<Integer, Integer> mapping, boolean isRetired) {
    Stream<Column> columns() {
      return schema.columns().stream()
          .filter(column -> mapping.containsKey(column.id()))
          .map(this::merged);
    }

    List<Integer> key() {
      return schema.keyColumns().stream()
          .map(column -> mapping.getOrDefault(column.id(), -1))
          .toList();
    }

    private Column merged(Column own) {
      return own.withId(requireNonNull(mapping.get(own.id())));
    }
  }

  /**
   * {@code due} are those of the {@code sources} that are to be taken up. A rebuild would lose the
   * rows of the {@code unread} shards.
   */
  MirrorColumns(
      Merge merge, List<ShardSource> sources, List<ShardSource> due, List<TableName> unread) {
    this.unread = unread;
    this.merge = merge;
    this.inputs = merge.byTable();
    // The most usual columns go first, so that the odd shard is the one that does not fit.
    Map<List<Object>, Long> counts =
        due.stream().collect(Collectors.groupingBy(MirrorColumns::shapeOf, Collectors.counting()));
    this.due =
        due.stream()
            .sorted(
                Comparator.comparing(ShardSource::isRetired)
                    .thenComparingLong(source -> -counts.getOrDefault(shapeOf(source), 0L)))
            .toList();
    for (ShardSource source : sources) {
      Shard input = inputs.get(source.table());
      if (input != null && !input.isErased() && input.topicId().equals(source.feed().topicId())) {
        source
            .version(input.version())
            .ifPresent(schema -> join(new Member(schema, input.columns(), source.isRetired())));
      }
    }

    this.lastId =
        merge.versions().stream()
            .flatMap(version -> version.columns().stream())
            .mapToInt(Column::id)
            .max()
            .orElse(origin().size());
    this.lastStoredId = lastId;
    if (!merge.versions().isEmpty()) {
      merge.schema().columns().stream()
          .skip(origin().size())
          .forEach(column -> columns.put(column.id(), column));
      this.key =
          Column.ids(merge.schema().keyColumns()).stream().filter(columns::containsKey).toList();
    }
  }

  private static List<Object> shapeOf(ShardSource source) {
    return List.of(
        source.schema().key(),
        source.schema().columns().stream()
            .map(column -> List.of(column.name(), column.type()))
            .toList());
  }

  private List<String> origin() {
    return merge.head().originColumns();
  }

  private static String folded(Column column) {
    return column.name().toLowerCase(Locale.ROOT);
  }

  private void join(Member member) {
    members.put(member.schema.table(), member);
    if (!member.isRetired) {
      member.columns().forEach(column -> aliases.put(folded(column), column.id()));
    }
  }

  MergeStep.Columns next() {
    Map<TableName, Member> before = Map.copyOf(members);
    Map<TableName, Problem> refused = new TreeMap<>();
    List<Member> misfits = new ArrayList<>();
    for (ShardSource source : due) {
      Member member = new Member(source.schema(), map(source), source.isRetired());
      String misfit = misfit(member);
      if (misfit == null) {
        widenFor(member);
        join(member);
      } else {
        misfits.add(member);
        refused.put(
            source.table(),
            new Problem(
                ProblemCode.UNFIT_SHARD,
                "It does not fit %s: %s. The other shards go on, and so will this one once it fits."
                    .formatted(merge.head().table(), misfit)));
      }
    }
    if (!misfits.isEmpty() && unread.isEmpty() && !before.isEmpty() && fitsAfresh(misfits)) {
      refused.clear();
    }
    Map<TableName, Map<Integer, Integer>> mappings = new HashMap<>();
    if (members.isEmpty() || refused.size() == due.size()) {
      return new MergeStep.Columns(merge.versions(), false, mappings, Set.of(), refused);
    }
    TableSchema next = schema();
    Set<TableName> replaced = new HashSet<>();
    for (ShardSource source : due) {
      if (!refused.containsKey(source.table())) {
        Member now = requireNonNull(members.get(source.table()));
        mappings.put(source.table(), now.mapping);
        if (hasMovedValues(before.get(source.table()), now)) {
          replaced.add(source.table());
        }
      }
    }
    TableSchema last = merge.versions().isEmpty() ? null : merge.schema();
    boolean isSame =
        last != null && last.columns().equals(next.columns()) && last.key().equals(next.key());
    return new MergeStep.Columns(
        isSame
            ? merge.versions()
            : Stream.concat(merge.versions().stream(), Stream.of(next)).toList(),
        last != null && !evolves(last, next),
        mappings,
        replaced,
        refused);
  }

  private Map<Integer, Integer> map(ShardSource source) {
    Shard input = inputs.get(source.table());
    Map<Integer, Integer> kept =
        input != null && input.topicId().equals(source.feed().topicId())
            ? input.columns()
            : Map.of();
    Map<String, Integer> named = new HashMap<>();
    columns.values().forEach(column -> named.putIfAbsent(folded(column), column.id()));
    Map<Integer, Integer> mapping = new HashMap<>();
    Set<Integer> taken = new HashSet<>();
    for (Function<Column, @Nullable Integer> rule :
        List.<Function<Column, @Nullable Integer>>of(
            own -> named.get(folded(own)),
            own -> kept.get(own.id()),
            own -> aliases.get(folded(own)))) {
      for (Column own : source.schema().columns()) {
        Integer id = mapping.containsKey(own.id()) ? null : rule.apply(own);
        if (id != null && columns.containsKey(id) && taken.add(id)) {
          mapping.put(own.id(), id);
        }
      }
    }
    for (Column own : source.schema().columns()) {
      // Shards that don't fit yet must agree on a new column too.
      mapping.computeIfAbsent(
          own.id(),
          none ->
              aliases.compute(
                  folded(own),
                  (name, id) -> id != null && id > lastStoredId && taken.add(id) ? id : ++lastId));
    }
    return Map.copyOf(mapping);
  }

  /** A clause on why a shard can't join the present columns; null if it can. */
  private @Nullable String misfit(Member member) {
    if (!key.isEmpty() && !Set.copyOf(key).equals(Set.copyOf(member.key()))) {
      return "its key is (%s), and that table's is (%s)"
          .formatted(
              String.join(", ", member.schema.key()),
              key.stream()
                  .map(id -> requireNonNull(columns.get(id)).name())
                  .collect(Collectors.joining(", ")));
    }
    for (Column own : member.columns().toList()) {
      if (MergedTable.ORIGIN.contains(folded(own))) {
        return "it has a column %s, and Lakehop needs that name. Rename or exclude the column"
            .formatted(own.name());
      }
      ValueType theirs = columns.getOrDefault(own.id(), own).type();
      ValueType both = theirs.join(own.type()).orElse(null);
      if (both == null || (!unread.isEmpty() && !theirs.widensTo(both))) {
        return "its column %s is of type %s, and that table's is of type %s%s"
            .formatted(
                own.name(),
                own.type(),
                theirs,
                both == null
                    ? holderOf(own, member)
                    : ". A wider type takes a rebuild, which would lose the rows of %s. Mend a shard that is blocked, and give a retired one up with `lakehop remove --lake`"
                        .formatted(
                            unread.stream()
                                .limit(10)
                                .map(TableName::toString)
                                .collect(Collectors.joining(", "))));
      }
    }
    return null;
  }

  private String holderOf(Column own, Member misfit) {
    return members.values().stream()
        .filter(
            other ->
                !other.schema.table().equals(misfit.schema.table())
                    && other
                        .columns()
                        .anyMatch(
                            column ->
                                column.id() == own.id()
                                    && column.type().join(own.type()).isEmpty()))
        .min(Comparator.comparing(Member::isRetired))
        .map(other -> ", as in " + (other.isRetired ? "the retired " : "") + other.schema.table())
        .orElse("");
  }

  private void widenFor(Member member) {
    member
        .columns()
        .forEach(
            own ->
                columns.merge(
                    own.id(),
                    own,
                    (theirs, same) ->
                        theirs.with(theirs.name(), theirs.type().join(own.type()).orElseThrow())));
    key = key.isEmpty() ? member.key() : key;
  }

  /**
   * Once an ALTER has reached every shard, they may agree on types or a key that the table lacks.
   */
  private boolean fitsAfresh(List<Member> misfits) {
    Map<TableName, Member> all = new TreeMap<>(members);
    misfits.forEach(member -> all.put(member.schema.table(), member));
    Map<Integer, Column> present = new LinkedHashMap<>(columns);
    List<Integer> presentKey = key;
    columns.clear();
    key = List.of();
    for (Member member :
        all.values().stream().sorted(Comparator.comparing(Member::isRetired)).toList()) {
      if (misfit(member) != null) {
        columns.clear();
        columns.putAll(present);
        key = presentKey;
        return false;
      }
      widenFor(member);
    }
    columns.replaceAll(
        (id, column) -> column.with(present.getOrDefault(id, column).name(), column.type()));
    members.putAll(all);
    return true;
  }

  private TableSchema schema() {
    boolean hasActive = members.values().stream().anyMatch(member -> !member.isRetired);
    Map<Integer, List<Column>> uses =
        members.values().stream()
            .filter(member -> !member.isRetired || !hasActive)
            .flatMap(Member::columns)
            .collect(Collectors.groupingBy(Column::id));
    columns.keySet().retainAll(uses.keySet());
    columns.replaceAll(
        (id, column) -> {
          List<Column> all = requireNonNull(uses.get(id));
          Mask least =
              all.stream().anyMatch(each -> each.mask() == null)
                  ? null
                  : all.stream().map(Column::mask).min(Comparator.naturalOrder()).orElseThrow();
          return column.withMask(least);
        });
    for (Column column : List.copyOf(columns.values())) {
      List<Column> all = requireNonNull(uses.get(column.id()));
      Column renamed = all.get(0);
      if (all.stream().noneMatch(each -> each.name().equals(column.name()))
          && columns.values().stream()
              .noneMatch(
                  other -> other.id() != column.id() && folded(other).equals(folded(renamed)))) {
        columns.put(column.id(), column.with(renamed.name(), column.type()));
      }
    }
    List<Column> all = new ArrayList<>();
    origin()
        .forEach(
            name ->
                all.add(
                    new Column(
                        all.size() + 1,
                        name,
                        ValueType.of(ValueType.Kind.STRING),
                        "",
                        null,
                        List.of())));
    all.addAll(columns.values());
    return new TableSchema(
        merge.head().table(),
        merge.head().firstVersion() + merge.versions().size(),
        List.copyOf(all),
        Stream.concat(
                key.stream().map(id -> requireNonNull(columns.get(id)).name()), origin().stream())
            .toList(),
        0);
  }

  /** Whether a shard's rows have values in a column that stays, and that it no longer fills so. */
  private boolean hasMovedValues(@Nullable Member before, Member now) {
    return before != null
        && before.mapping.entrySet().stream()
            .anyMatch(
                old -> {
                  Integer id = now.mapping.get(old.getKey());
                  return id == null
                      ? columns.containsKey(old.getValue())
                      : !id.equals(old.getValue());
                });
  }

  /** Whether the lake's files stay valid. Those with a newly masked column must not. */
  private static boolean evolves(TableSchema last, TableSchema next) {
    return Column.ids(last.keyColumns()).equals(Column.ids(next.keyColumns()))
        && last.columns().stream()
            .allMatch(
                old ->
                    next.column(old.id())
                        .map(now -> old.mask() == now.mask() && old.type().widensTo(now.type()))
                        .orElse(true));
  }
}
