package io.lakehop.cdc.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.cdc.lifecycle.LifecycleState.FeedState;
import io.lakehop.cdc.lifecycle.LifecycleState.Progress;
import io.lakehop.cdc.lifecycle.Reload.Kind;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.state.TableState.Phase;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Holds the lifecycle to {@code lifecycle.txt}, which has every pair of a state and an event. */
class LifecycleTest {
  private static final Map<String, LifecycleState> STATES = Samples.states();
  private static final Map<String, Event> EVENTS = Samples.events(STATES.get("live"));

  /** The outcomes by event, and then by state. */
  private static Map<String, Map<String, String>> table() throws IOException {
    Map<String, List<String>> groups = new HashMap<>();
    Map<String, Map<String, String>> table = new LinkedHashMap<>();
    Map<String, String> row = new HashMap<>();
    try (InputStream file = LifecycleTest.class.getResourceAsStream("/lifecycle.txt")) {
      for (String line : new String(file.readAllBytes(), UTF_8).lines().toList()) {
        String[] cells = line.strip().split(" {2,}");
        if (line.startsWith("= ")) {
          groups.put(cells[0].substring(2), expand(cells[1], groups));
        } else if (line.startsWith(" ")) {
          for (String state : expand(cells[0], groups)) {
            String outcome =
                cells[1].startsWith("like ")
                    ? table.get(cells[1].substring(5)).get(state)
                    : cells[1];
            assertThat(row.put(state, outcome)).as("%s twice: %s", state, line).isNull();
          }
        } else if (!line.isEmpty() && !line.startsWith("#")) {
          row = new HashMap<>();
          assertThat(table.put(line, row)).as("%s twice", line).isNull();
        }
      }
    }
    return table;
  }

  private static List<String> expand(String names, Map<String, List<String>> groups) {
    return Stream.of(names.split(" "))
        .flatMap(name -> groups.getOrDefault(name, List.of(name)).stream())
        .toList();
  }

  @TestFactory
  Stream<DynamicTest> eachEventInEachState() throws IOException {
    Map<String, Map<String, String>> table = table();
    assertThat(table).containsOnlyKeys(EVENTS.keySet());
    return table.keySet().stream()
        .map(
            event ->
                DynamicTest.dynamicTest(
                    event,
                    () -> {
                      Map<String, String> outcomes = new HashMap<>();
                      STATES.forEach(
                          (name, state) ->
                              outcomes.put(name, outcome(state, Samples.events(state).get(event))));
                      assertThat(outcomes).containsExactlyInAnyOrderEntriesOf(table.get(event));
                    }));
  }

  @Test
  void everyKindOfEventAndStateHasASample() {
    assertThat(EVENTS.values())
        .<Class<?>>extracting(Object::getClass)
        .hasSameElementsAs(leaves(Event.class).toList());
    assertThat(STATES.values()).extracting(LifecycleState::snapshot).contains(Progress.values());
    for (Mode mode : List.of(Mode.MIRROR, Mode.CHANGELOG)) {
      assertThat(STATES.values())
          .filteredOn(state -> state.settings().mode() == mode)
          .extracting(LifecycleState::phase)
          .contains(Phase.values());
    }
  }

  private static Stream<Class<?>> leaves(Class<?> type) {
    return type.isSealed()
        ? Stream.of(type.getPermittedSubclasses()).flatMap(LifecycleTest::leaves)
        : Stream.of(type);
  }

  private static String outcome(LifecycleState before, Event event) {
    Lifecycle.Transition transition = Lifecycle.next(before, event);
    LifecycleState after = transition.state();
    List<String> words = new ArrayList<>();
    transition.actions().forEach(action -> words.add(word(action, after)));
    boolean entered = transition.actions().stream().anyMatch(Action.EnterPhase.class::isInstance);
    if (!after.since().equals(before.since())) {
      words.add("+skip");
    }
    if (after.phase().isFlowing()
        && !Objects.equals(after.unconfirmedSince(), before.unconfirmedSince())) {
      words.add(after.unconfirmedSince() == null ? "+confirm" : "+doubt");
    }
    if (after.repeatAt() != null) {
      words.add("+repeat");
    }
    if (after.phase() == before.phase()
        && after.problem() == null
        && !Objects.equals(after.note(), before.note())) {
      words.add("+note");
    }
    if (entered && after.mayClear()) {
      words.add("+mayClear");
    }
    return words.isEmpty() && after.equals(before) ? "-" : String.join(" ", words);
  }

  private static String word(Action action, LifecycleState after) {
    Object detail = null;
    if (action instanceof Action.Task) {
      return action.toString();
    } else if (action instanceof Action.EnterPhase enter) {
      return ">"
          + enter.phase()
          + (after.problem() == null ? "" : "(" + after.problem().code() + ")");
    } else if (action instanceof Action.StartSnapshot start) {
      detail = start.start();
    } else if (action instanceof Query.Describe describe) {
      detail = describe.reload().kind();
    } else if (action instanceof Query.EstimateRows estimate) {
      detail = estimate.reload().kind();
    } else if (action instanceof Query.OpenFeed open) {
      detail = open.mayContinue() ? "may continue" : "new generation";
    } else if (action instanceof Query.Then then) {
      detail = then.event().getClass().getSimpleName();
    }
    return action.getClass().getSimpleName() + (detail == null ? "" : "(" + detail + ")");
  }

  private static Lifecycle.Transition after(String state, String... events) {
    Lifecycle.Transition last = new Lifecycle.Transition(STATES.get(state), List.of());
    for (String event : events) {
      last = Lifecycle.next(last.state(), Samples.events(last.state()).get(event));
    }
    return last;
  }

  @Test
  void aRepeatedSnapshotIsHeldToTheSizeLimitUnlessItIsAChangelogsResync() {
    Lifecycle.Transition mirror = after("loading", "RowsUnknown", "SnapshotFinished");
    assertThat(mirror.actions()).startsWith(Action.Task.FINISH_SNAPSHOT_BEFORE_REPEAT);
    assertThat(mirror.state().note())
        .startsWith("It must be read again, because of a cascade, and its 101 rows are more");
    assertThat(after("log-loading", "ResyncRequested", "SnapshotFinished").actions())
        .endsWith(new Action.StartSnapshot(Action.Start.AFTER_REST, Samples.HERE, 101));
  }

  @Test
  void aSweepThatIsToBeRepeatedEndsWithATruncate() {
    assertThat(after("sweeping", "RowsUnknown", "Truncated(keys known)").actions())
        .endsWith(new Query.MarkEmpty(Samples.HERE));
  }

  @Test
  void aChangelogsGapKeepsItsFirstReason() {
    assertThat(after("log-gap", "ChangelogInspected", "FeedOpened").actions())
        .contains(new Action.SendGap(Samples.HERE, "Changes are missing because of a cascade."));
    assertThat(after("log-obstructed", "ChangelogInspected").state().note())
        .contains("because it was blocked (HIDDEN_CHANGES).");
    assertThat(after("log-retired", "FeedOpened").actions())
        .contains(
            new Action.SendGap(
                Samples.HERE, "Changes are missing because it was not being captured."));
  }

  @Test
  void aChangeOfModeRebuildsAChangelogWithNoResync() {
    Step step = new Step(STATES.get("live"));
    step.feed = new FeedState(Mode.CHANGELOG, false, true);
    assertThat(Lifecycle.next(step.state(), EVENTS.get("Started")).actions())
        .endsWith(new Query.Describe(new Reload(Kind.REBUILD, Samples.HERE, "its mode changed")));
  }

  @Test
  void onlyATableThatWasSentBeforeSaysWhyItIsLoading() {
    assertThat(after("new", "FeedOpened(new generation)").state().note()).isNull();
    assertThat(after("live", "FeedOpened(new generation)").state().note())
        .isEqualTo("of a test. Readers keep its old lake table until the new one is whole");
  }
}
