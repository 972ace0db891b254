package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.flink.local.LocalFlink;
import io.lakehop.flink.local.ScratchFolder;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.DerivedConfig;
import io.lakehop.model.state.DerivedState;
import io.lakehop.sql.derive.DerivedTables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/** Runs a pipeline's derived tables in this process, or waits for a command that runs them. */
final class Derived {
  private Derived() {}

  /** Does what {@code derive --until-caught-up} does, and returns the lines that it prints. */
  static String catchUp(Mirror mirror) {
    Config config = mirror.read();
    StringJoiner lines = new StringJoiner("\n");
    long deadline = System.nanoTime() + Run.PATIENCE.toNanos();
    try (ScratchFolder scratch = ScratchFolder.create(config);
        LocalFlink flink = new LocalFlink(config, scratch.folder());
        DerivedTables deriver =
            new DerivedTables(config, flink, DerivedTables.RunMode.CATCH_UP, lines::add)) {
      assertThat(deriver.run(() -> System.nanoTime() > deadline))
          .as("caught up in time, after:%n%s", lines)
          .isTrue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return lines.toString();
  }

  /** Catches up both hops, and leaves the derived tables alone. */
  static void syncSources(Mirror mirror) {
    InProcess.catchUp(mirror);
    InProcess.apply(mirror);
  }

  /**
   * Waits until each derived table shows all that MySQL has now. A derived table may read the one
   * just above it in the config.
   */
  static void await(Mirror mirror, Consumer<Callable<Boolean>> until) {
    mirror.awaitCaughtUp(until);
    long sourcesAt = System.currentTimeMillis();
    List<String> above = List.of();
    for (DerivedConfig derived : mirror.read().derived()) {
      long since =
          above.stream().anyMatch(derived.sql()::contains) ? System.currentTimeMillis() : sourcesAt;
      until.accept(
          () -> {
            Optional<DerivedState> state = mirror.log().derived(derived.table());
            assertThat(state.filter(last -> last.phase() == DerivedState.Phase.BLOCKED)).isEmpty();
            return state
                .filter(last -> last.phase() == DerivedState.Phase.LIVE && last.asOf() > since)
                .isPresent();
          });
      above = List.of(derived.table().table());
    }
  }
}
