package io.lakehop.model.merge;

import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.MergedTable;
import io.lakehop.model.state.SchemaVersion;
import io.lakehop.model.state.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes up the shards of a merged table that are new or have changed. It changes nothing itself.
 *
 * <p>A mirror takes up a shard's new generation or version only once hop 1 has sent all of its rows
 * and values, so that one commit replaces them. Until then that shard waits, and the others go on.
 *
 * @param merge null while there is no shard to begin with
 * @param records what to write to the control topic, in order. Any part of it that a crash leaves
 *     is a state from which the next step goes on
 * @param refused the shards that don't fit
 */
public record MergeStep(
    @Nullable Merge merge, List<ControlRecord> records, Map<TableName, Problem> refused) {

  /**
   * Works out the next step.
   *
   * @param wanted the table's mode, if the config tells it
   * @param lastVersion the number of the last schema version under this name, or 0
   */
  public static MergeStep of(
      TableName name,
      Optional<Mode> wanted,
      @Nullable Merge before,
      int lastVersion,
      List<ShardSource> sources) {
    List<ShardSource> active = sources.stream().filter(source -> !source.isRetired()).toList();
    if (sources.isEmpty()) {
      return new MergeStep(before, List.of(), Map.of());
    }
    ShardSource model = (active.isEmpty() ? sources : active).get(0);
    Mode mode =
        wanted.orElse(
            before != null
                    && active.stream()
                        .anyMatch(source -> source.feed().mode() == before.head().mode())
                ? before.head().mode()
                : model.feed().mode());
    boolean hasServers = model.table().server() != null;
    Merge merge =
        before != null
                && before.head().mode() == mode
                && (active.isEmpty() || before.head().hasServers() == hasServers)
            ? before
            : new Merge(
                MergedTable.begun(name, mode, hasServers, lastVersion + 1), List.of(), List.of());
    Map<TableName, Problem> refused = new TreeMap<>();
    List<ShardSource> fit = new ArrayList<>();
    for (ShardSource source : sources) {
      if (source.feed().mode() == mode
          && (source.table().server() != null) == merge.head().hasServers()) {
        fit.add(source);
      } else if (!source.isRetired()) {
        refused.put(
            source.table(),
            new Problem(
                ProblemCode.UNFIT_SHARD,
                "Its topic is a %s, and %s is a %s. Give all shards one mode, and restart both hops."
                    .formatted(source.feed().mode().key(), name, mode.key())));
      }
    }
    Map<TableName, Shard> inputs = merge.byTable();
    List<ShardSource> due =
        fit.stream().filter(source -> isDue(source, inputs.get(source.table()), mode)).toList();
    if (due.isEmpty()) {
      return new MergeStep(merge.versions().isEmpty() ? null : merge, List.of(), refused);
    }
    Columns columns =
        mode == Mode.MIRROR ? mirrorColumns(merge, fit, due) : ChangelogLayouts.next(merge, due);
    refused.putAll(columns.refused);
    return taking(merge, merge.equals(before), due, columns, refused);
  }

  /**
   * A merged table's next columns.
   *
   * @param mappings for each shard that fits, as in {@link Shard#columns}
   * @param replaced the shards whose rows have values in the wrong columns now
   */
  record Columns(
      List<TableSchema> versions,
      boolean needsRebuild,
      Map<TableName, Map<Integer, Integer>> mappings,
      Set<TableName> replaced,
      Map<TableName, Problem> refused) {}

  /**
   * A rebuild has only the shards that are read after this step, and a shard that is refused is
   * not.
   */
  private static Columns mirrorColumns(Merge merge, List<ShardSource> fit, List<ShardSource> due) {
    Map<TableName, Shard> unread = new TreeMap<>(merge.byTable());
    unread.values().removeIf(Shard::isErased);
    fit.forEach(
        source ->
            unread.computeIfPresent(
                source.table(), (table, input) -> input.reads(source.feed()) ? null : input));
    Set<TableName> taken = due.stream().map(ShardSource::table).collect(Collectors.toSet());
    Columns columns =
        new MirrorColumns(
                merge,
                fit,
                due,
                unread.keySet().stream().filter(table -> !taken.contains(table)).toList())
            .next();
    unread.keySet().removeAll(columns.mappings.keySet());
    return columns.needsRebuild && !unread.isEmpty()
        ? new MirrorColumns(merge, fit, due, List.copyOf(unread.keySet())).next()
        : columns;
  }

  private static boolean isDue(ShardSource source, @Nullable Shard input, Mode mode) {
    Feed feed = source.feed();
    if (feed.draft()
        || (input != null && input.isErased() && input.generation().equals(feed.generation()))) {
      return false;
    }
    return input == null
        || (!input.reads(feed)
            && (mode != Mode.MIRROR
                || (feed.loaded() && (source.isRetired() || !feed.isBackfilling()))));
  }

  private static MergeStep taking(
      Merge merge,
      boolean isStored,
      List<ShardSource> due,
      Columns columns,
      Map<TableName, Problem> refused) {
    if (columns.versions.isEmpty()) {
      return new MergeStep(null, List.of(), refused);
    }
    MergedTable head = columns.needsRebuild ? merge.head().rebuilt() : merge.head();
    List<ControlRecord> records =
        new ArrayList<>(isStored && !columns.needsRebuild ? List.of() : List.of(head));
    columns.versions.stream()
        .skip(merge.versions().size())
        .map(SchemaVersion::new)
        .forEach(records::add);
    Map<TableName, Shard> inputs = merge.byTable();
    NavigableMap<Integer, Shard> slots = new TreeMap<>();
    merge.shards().forEach(shard -> slots.put(shard.slot(), shard));
    Consumer<Shard> put =
        shard -> {
          slots.put(shard.slot(), shard);
          records.add(shard);
        };
    for (ShardSource source : due) {
      Map<Integer, Integer> mapping = columns.mappings.get(source.table());
      if (mapping == null) {
        continue;
      }
      Feed feed = source.feed();
      Shard old = inputs.get(source.table());
      boolean goesOn = old != null && old.generation().equals(feed.generation());
      // A changelog keeps the rows of an earlier generation, and with them their offsets.
      if (old != null
          && !goesOn
          && (head.mode() != Mode.MIRROR
              || old.firstOffsets().size() != feed.firstOffsets().size())) {
        if (head.mode() == Mode.MIRROR && !old.isErased()) {
          put.accept(old.erased());
        }
        old = null;
      }
      put.accept(
          new Shard(
              source.table(),
              head.table(),
              head.id(),
              old != null
                  ? old.slot()
                  : slots.isEmpty() ? 0 : slots.lastEntry().getValue().nextSlot(),
              old == null
                  ? 1
                  : old.epoch() + (goesOn && !columns.replaced.contains(source.table()) ? 0 : 1),
              feed.topic(),
              feed.topicId(),
              feed.generation(),
              feed.schemaVersion(),
              feed.firstOffsets(),
              mapping,
              false));
    }
    return new MergeStep(
        new Merge(head, columns.versions, List.copyOf(slots.values())), records, refused);
  }
}
