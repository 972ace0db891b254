package io.lakehop.sql.cut;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.changes.CutHistory;
import io.lakehop.iceberg.changes.TableChanges;
import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.table.LakeProperties;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.StoredCut;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.control.ControlState;
import io.lakehop.lake.table.Destinations;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.Target;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.TableCut;
import io.lakehop.model.text.Output;
import io.lakehop.sql.cut.Choice.Pin;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Finds the latest cut at which all of a query's tables have a snapshot. Only the pipeline's MySQL
 * tables whose current snapshot is exact take part. Any other table is read at its current
 * snapshot. Not thread-safe.
 *
 * <p>A table with an old snapshot may be idle or behind, and only the control topic tells which.
 * What it says of a table holds for each state of that table that is loaded later. So the topic is
 * read before the tables, and only if what is known already does not cover their current snapshots.
 */
public final class CutFinder {
  public static final ConfigOption<Boolean> ENABLED =
      ConfigOptions.key("table.lakehop.common-cut").booleanType().defaultValue(true);

  /** A choice that leaves out less time than this is not worth a notice. */
  public static final Duration NOTABLE_LAG = Duration.ofMinutes(1);

  static final String WAY_OUT =
      "To read each table's newest rows instead, SET '%s' = 'false', or put that option in the config's flink section."
          .formatted(ENABLED.key());

  private static final Duration PAUSE = Duration.ofMillis(200);

  private final Config config;
  private final Lake lake;
  private final @Nullable Supplier<ControlState> control;
  private @Nullable ControlState known;

  /** A table of a query, with the snapshot that it has reached or {@link TableChanges#START}. */
  public record Source(LakeTableId place, long position) {}

  /** {@code control} reads the control topic to its end. It is null if the config has no Kafka. */
  public CutFinder(Config config, Lake lake, @Nullable Supplier<ControlState> control) {
    this.config = config;
    this.lake = lake;
    this.control = control;
  }

  /**
   * Chooses until a choice is good enough or patience ends, and gives the last choice. No source
   * goes back behind its position. If no common cut lies ahead, those that take part stay there.
   *
   * @param latest gives a table as it is now
   */
  public Choice await(
      List<Source> sources,
      Function<LakeTableId, Table> latest,
      Predicate<Choice> isGood,
      Duration patience)
      throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (true) {
      Look look = new Look(sources, latest);
      Choice choice = look.choose();
      if (control != null && (look.mayBeOutdated || !choice.isReadable() || !choice.isNewest())) {
        known = control.get();
        choice = new Look(sources, latest).choose();
      }
      if (isGood.test(choice) || System.nanoTime() >= deadline) {
        return choice;
      }
      Thread.sleep(PAUSE.toMillis());
    }
  }

  /** Shows a notice of a {@link Choice} to the user of a query. */
  public static void print(String notice) {
    System.err.println(Output.printable(notice));
  }

  /** Whether a table is a mirror, a history or a changelog of this pipeline. */
  public boolean hasCuts(Table table) {
    String mode = table.properties().get(LakeProperties.MODE);
    return ownerOf(table).matches("(?s)(the history of )?pipeline " + config.name() + ", .*")
        && (Mode.MIRROR.key().equals(mode) || Mode.CHANGELOG.key().equals(mode));
  }

  private static String ownerOf(Table table) {
    return HiveNames.inLatin1(table.properties().getOrDefault(Ownership.OWNER, ""));
  }

  /** One look at the tables, with what is known of the control topic. */
  private final class Look {
    private final List<Source> sources;
    private final Map<LakeTableId, Table> tables = new LinkedHashMap<>();
    private final Map<LakeTableId, Long> through = new HashMap<>();
    private final List<String> notices = new ArrayList<>();
    private @Nullable Cut lastCut;
    private @Nullable String server;

    /** Whether a newer state of the control topic could have one more table take part. */
    private boolean mayBeOutdated;

    Look(List<Source> sources, Function<LakeTableId, Table> latest) {
      this.sources = sources;
      sources.forEach(source -> tables.computeIfAbsent(source.place, latest));
    }

    private Table table(LakeTableId place) {
      return requireNonNull(tables.get(place));
    }

    Choice choose() {
      List<LakeTableId> ours =
          tables.keySet().stream().filter(place -> hasCuts(table(place))).toList();
      if (ours.size() > 1) {
        Map<LakeTableId, TableName> names = namesOf(ours);
        // Servers have no cuts in common, so only the tables of one take part.
        server =
            names.values().stream()
                .filter(name -> !name.isMerged())
                .map(TableName::server)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        lastCut = known == null ? null : known.server(server).lastCut().orElse(null);
        ours.forEach(place -> admit(place, table(place), names.get(place)));
      }
      if (through.size() > 1 && (control == null || (known != null && lastCut == null))) {
        if (through.values().stream().distinct().count() > 1) {
          notices.add(
              (control == null ? "The config has no kafka section" : "Kafka has no cut")
                  + ", so each table is read as it is now. They may stand at different points of the binlog.");
        }
        through.clear();
      }
      return through.size() > 1 ? atCommonCut() : new Choice(heads(), true, null, notices);
    }

    private Map<LakeTableId, TableName> namesOf(List<LakeTableId> ours) {
      Map<LakeTableId, TableName> names = new LinkedHashMap<>();
      for (LakeTableId place : known == null ? List.<LakeTableId>of() : ours) {
        String owner = ownerOf(table(place));
        Stream.concat(config.mergedTables().stream(), requireNonNull(known).knownTables().stream())
            .filter(
                each ->
                    Destinations.ownerOf(config, each, !owner.startsWith("pipeline "))
                        .equals(owner))
            .findFirst()
            .ifPresent(name -> names.put(place, name));
      }
      return names;
    }

    private List<Pin> heads() {
      return sources.stream().map(source -> Pin.atHead(source.place, table(source.place))).toList();
    }

    /** Notes up to which cut a table's current snapshot holds, or else why it takes no part. */
    private void admit(LakeTableId place, Table table, @Nullable TableName name) {
      StoredCut head = StoredCut.ofRows(table).orElse(null);
      long own = head == null ? 0 : head.number();
      if (name != null
          && (name.isMerged()
              ? !requireNonNull(known).isActive(null)
              : !Objects.equals(name.server(), server))) {
        leaveOut(place, name.isMerged() ? "has rows of several servers" : "is of another server");
      } else if (Rebuild.isUnderWay(Rebuild.of(table))) {
        leaveOut(place, "is being rebuilt");
      } else if (head == null && table.currentSnapshot() != null) {
        leaveOut(place, "has a snapshot that names no cut");
      } else if (head != null && !head.isExact()) {
        leaveOut(place, "does not equal its MySQL table now");
      } else if (lastCut == null || own > lastCut.number()) {
        through.put(place, own);
        mayBeOutdated |= head == null;
      } else {
        admitByKafka(place, table, name, own, lastCut);
        mayBeOutdated |= !through.containsKey(place);
      }
    }

    private void admitByKafka(
        LakeTableId place, Table table, @Nullable TableName name, long own, Cut cut) {
      Target target = new Target(Store.ICEBERG, !ownerOf(table).startsWith("pipeline "));
      // A copy from `replay --into` has the owner of the pipeline's own table.
      if (name == null
          || config.mergeOf(name).isPresent()
          || !config.targetsFor(config.optionsFor(name), Mode.MIRROR).contains(target)
          || !TargetTable.placeOf(lake, name, config.optionsFor(name), target).equals(place)) {
        leaveOut(place, "is not kept up to date by the pipeline");
        return;
      }
      TableCut latest =
          (name.isMerged()
                  ? requireNonNull(known).merges().lastCut(config, name)
                  : Optional.of(cut))
              .flatMap(whole -> whole.of(name))
              .orElse(null);
      long last = latest == null ? 0 : Math.max(own, lastKnown(name, target, table, latest));
      if (latest == null || last == 0 || (own == 0 && !latest.isLive())) {
        leaveOut(place, "is being loaded");
      } else {
        through.put(place, last);
      }
    }

    /** The last cut at which the table's current snapshot is known to hold. */
    private long lastKnown(TableName name, Target target, Table table, TableCut latest) {
      ControlState log = requireNonNull(known);
      Feed feed = latest.feed();
      List<Long> offsets = StoredOffsets.read(table, feed).orElse(null);
      if (offsets != null && latest.isLive() && feed.remainingAfter(offsets) == 0) {
        return latest.number();
      }
      // Hop 2's word counts only for a table that still holds what hop 2 reported. A run that has
      // ended may not have reported its progress after its last commits.
      return log.lakeState(name, target)
          .filter(
              report ->
                  StoredOffsets.read(table, feed.withGeneration(report.generation()))
                      .filter(held -> Offsets.between(held, report.offsets()) == 0)
                      .isPresent())
          .map(
              report ->
                  Math.max(
                      report.writer() == null ? 0 : report.writer().cut(),
                      log.progress(server).through(ownerOf(table))))
          .orElse(0L);
    }

    private void leaveOut(LakeTableId place, String why) {
      notices.add(
          "%s %s, so it is read as it is, and may not match the other tables."
              .formatted(place, why));
    }

    private Choice atCommonCut() {
      Map<Source, CutHistory> histories = new LinkedHashMap<>();
      for (Source source : sources) {
        Long last = through.get(source.place);
        if (last != null) {
          histories.put(source, CutHistory.of(table(source.place), last, source.position));
        }
      }
      LakeTableId slowest =
          histories.keySet().stream()
              .map(Source::place)
              .min(comparingLong(place -> requireNonNull(through.get(place))))
              .orElseThrow();
      OptionalLong cut = CutHistory.latestInCommon(histories.values());
      List<Pin> pins = new ArrayList<>();
      long time = 0;
      long newestTime = 0;
      for (Source source : sources) {
        CutHistory history = histories.get(source);
        Table table = table(source.place);
        if (history == null) {
          pins.add(Pin.atHead(source.place, table));
        } else if (cut.isEmpty()) {
          pins.add(new Pin(source.place, table, source.position));
        } else {
          CutHistory.Span span = history.at(cut.getAsLong()).orElseThrow();
          pins.add(new Pin(source.place, table, span.snapshotId()));
          time = Math.max(time, span.time());
          newestTime = Math.max(newestTime, history.spans().get(0).time());
        }
      }
      if (newestTime - time > NOTABLE_LAG.toMillis()) {
        notices.add(
            "The tables are read as they were in MySQL at %s, because %s is behind the others. See `lakehop status`."
                .formatted(Instant.ofEpochMilli(time), slowest));
      }
      boolean canStay =
          histories.keySet().stream().anyMatch(source -> source.position != TableChanges.START);
      if (cut.isEmpty() && canStay) {
        notices.add(
            "The tables wait for %s, which is behind the others. See `lakehop status`."
                .formatted(slowest));
      }
      return new Choice(pins, cut.isPresent() || canStay, slowest, notices);
    }
  }
}
