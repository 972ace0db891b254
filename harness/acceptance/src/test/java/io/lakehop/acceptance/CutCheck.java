package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.kafka.control.KeptCuts;
import io.lakehop.lake.tag.Tagger;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.CutRequest;
import io.lakehop.model.state.TableCut;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.iceberg.Table;
import org.awaitility.Awaitility;

/**
 * Compares the snapshots of Iceberg tables and Hive ledgers with a {@link MySqlHistory}.
 *
 * <ul>
 *   <li>An exact snapshot has the columns and rows that MySQL had at its position.
 *   <li>After an exact snapshot, only DDL that has the table read again allows an inexact one.
 *   <li>No snapshot stands at an earlier cut than the one before it.
 *   <li>All tables under one tag are exact and at one position.
 *   <li>Each Iceberg table that was live at a requested cut has an exact snapshot there.
 * </ul>
 *
 * <p>The ledger of a changelog is left out, since publishing moves its files away.
 */
final class CutCheck implements AutoCloseable {
  final SnapshotWatch watch;
  private final Mirror mirror;
  private final MySqlHistory history;
  private final ControlWriter requests;
  private final List<Copy> copies = new ArrayList<>();
  private final Map<String, Integer> askedAt = new LinkedHashMap<>();
  private final List<String> tags = new ArrayList<>();
  private final Map<String, Cut> answers = new HashMap<>();

  CutCheck(Mirror mirror, MySqlHistory history) {
    Config config = mirror.read();
    this.mirror = mirror;
    this.history = history;
    this.watch = new SnapshotWatch(config);
    this.requests = new ControlWriter(mirror.kafka());
    mirror.log().own().onCut(this::noteAnswer);
    for (String table : history.tables) {
      TableName name = new TableName(history.database, table);
      boolean isChangelog = history.isChangelog(table);
      for (Store store : config.storesFor(config.optionsFor(name))) {
        if (store == Store.ICEBERG || !isChangelog) {
          Copy copy = new Copy(store, name);
          copies.add(copy);
          watch.add(
              store,
              name,
              (lake, snapshot, faults) ->
                  copy.seen.add(SeenSnapshot.read(lake, snapshot, isChangelog)));
        }
      }
    }
  }

  /**
   * Asks for a cut at which every Iceberg table commits, as {@code lakehop tag} does, but does not
   * wait. Hop 1 answers only the latest request, so the one before must have {@link #hasCuts}.
   */
  void askForCut() {
    String id = UUID.randomUUID().toString();
    askedAt.put(id, history.latest());
    requests.report(new CutRequest(id));
  }

  /** Does what {@code lakehop tag} does, while every table is live. All must get the tag. */
  CompletableFuture<Void> tag(String name) {
    tags.add(name);
    Tagger.Request request = new Tagger.Request(name, Duration.ofDays(1), Run.PATIENCE, false);
    return CompletableFuture.runAsync(
        () -> assertThatNoException().isThrownBy(() -> Tagger.tag(mirror.read(), request)),
        work -> new Thread(work, "tag").start());
  }

  /** Whether hop 1 has made each cut that was asked for. */
  boolean hasCuts() {
    requests.flush();
    Cut last = mirror.log().own().lastCut().orElse(null);
    // Kafka can compact an answer away while a fault keeps this from reading the control topic.
    if (last != null && last.lastRequest().filter(id -> !answers.containsKey(id)).isPresent()) {
      KeptCuts.read(mirror.kafka(), null, 0, last, this::noteAnswer);
    }
    return answers.keySet().containsAll(askedAt.keySet());
  }

  private void noteAnswer(Cut cut) {
    cut.request().ifPresent(id -> answers.put(id, cut));
  }

  /** The snapshots of an Iceberg table so far. */
  List<SeenSnapshot> snapshots(String table) {
    watch.assertAllWereRight();
    return copies.stream()
        .filter(copy -> copy.store == Store.ICEBERG && copy.name.table().equals(table))
        .flatMap(copy -> copy.seen.stream())
        .toList();
  }

  /**
   * Checks all snapshots so far.
   *
   * @param leastStates how many new states of MySQL each table must have shown since the last call
   */
  void assertRight(int leastStates) {
    InProcess.until(this::hasCuts);
    askedAt.forEach((id, number) -> assertAllStoppedAt(answers.get(id), number));
    askedAt.clear();
    watch.assertAllWereRight();
    for (Copy copy : copies) {
      assertThat(copy.compareNew())
          .as("new states in the exact snapshots of %s", copy)
          .isGreaterThanOrEqualTo(leastStates);
    }
    assertTagsAgree();
  }

  /**
   * How many states of MySQL the checked snapshots have shown, in the table that has the fewest.
   */
  int fewestStates() {
    return copies.stream().mapToInt(copy -> copy.states).min().orElseThrow();
  }

  /** Like {@link #assertRight}, once the lake has caught up with a MySQL that nothing writes to. */
  void assertRightAndCurrent(int leastStates) {
    await("an exact last snapshot of each table", () -> copies.stream().allMatch(Copy::endsExact));
    assertRight(leastStates);
    for (Copy copy : copies) {
      assertThat(copy.lastExact.state())
          .as("the last snapshot of %s", copy)
          .isEqualTo(history.state(copy.name.table(), history.latest()));
    }
  }

  private void assertAllStoppedAt(Cut cut, int stateWhenAsked) {
    assertThat(history.numberAt(cut.mark().position()))
        .as("the state at a requested cut")
        .isGreaterThanOrEqualTo(stateWhenAsked);
    Predicate<SeenSnapshot> isThere = seen -> seen.cut() == cut.number() && seen.isExact();
    for (Copy copy : copies) {
      if (copy.store == Store.ICEBERG && cut.of(copy.name).filter(TableCut::isLive).isPresent()) {
        await(
            "%s to come to cut %d".formatted(copy, cut.number()),
            () -> copy.seen.stream().anyMatch(isThere.or(seen -> seen.cut() > cut.number())));
        assertThat(copy.seen.stream().filter(isThere).map(SeenSnapshot::position))
            .as("the exact snapshots of %s at requested cut %d", copy, cut.number())
            .isNotEmpty()
            .containsOnly(cut.mark().position());
      }
    }
  }

  private void await(String what, BooleanSupplier condition) {
    Awaitility.await(what)
        .atMost(Run.PATIENCE)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .until(() -> watch.look() && condition.getAsBoolean());
  }

  private void assertTagsAgree() {
    Map<String, String> positions = new HashMap<>();
    for (Copy copy : copies.stream().filter(each -> each.store == Store.ICEBERG).toList()) {
      Table table = watch.load(copy.store, copy.name);
      assertThat(table.refs().keySet()).as("the tags of %s", copy).containsAll(tags);
      table
          .refs()
          .forEach(
              (tag, ref) -> {
                if (ref.isTag() && !tag.startsWith("before-rebuild-")) {
                  Map<String, String> summary = table.snapshot(ref.snapshotId()).summary();
                  String position = summary.get("lakehop.source-position");
                  assertThat(summary)
                      .as("tag %s of %s", tag, copy)
                      .containsEntry("lakehop.exact", "true")
                      .containsEntry(
                          "lakehop.source-position",
                          positions.computeIfAbsent(tag, first -> position));
                }
              });
    }
  }

  /** One table in one store. */
  private final class Copy {
    private final Store store;
    private final TableName name;
    private final List<SeenSnapshot> seen = new CopyOnWriteArrayList<>();
    private int compared;
    private int states;
    private long cut;
    private SeenSnapshot lastExact;

    Copy(Store store, TableName name) {
      this.store = store;
      this.name = name;
    }

    boolean endsExact() {
      return !seen.isEmpty() && seen.get(seen.size() - 1).isExact();
    }

    /** Returns how many of the new snapshots are exact, and differ from the exact one before. */
    int compareNew() {
      int before = states;
      for (; compared < seen.size(); compared++) {
        SeenSnapshot next = seen.get(compared);
        String what = "snapshot %d of %s, with %s".formatted(next.sequence(), this, next.summary());
        int number = next.position() == null ? history.latest() : history.numberAt(next.position());
        if (next.isExact()) {
          assertThat(next.state()).as(what).isEqualTo(history.state(name.table(), number));
          states += lastExact != null && lastExact.state().equals(next.state()) ? 0 : 1;
          lastExact = next;
        } else if (lastExact != null) {
          assertThat(
                  history.wasReloaded(name.table(), history.numberAt(lastExact.position()), number))
              .as("a reason for the inexact %s", what)
              .isTrue();
        }
        if (next.position() != null) {
          assertThat(next.cut()).as("the cut of %s", what).isGreaterThanOrEqualTo(cut);
          cut = next.cut();
        }
      }
      return states - before;
    }

    @Override
    public String toString() {
      return name + " in " + store.key();
    }
  }

  @Override
  public void close() throws InterruptedException {
    requests.close();
    watch.close();
  }
}
