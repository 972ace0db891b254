package io.lakehop.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/**
 * Runs a benchmark. The data is made once, and every run of every contender gets the same, with
 * topics and tables of its own. They take turns, in reverse order in every other round.
 */
public final class Bench {
  private final Scope scope;
  private final Servers servers;
  private final Sizes sizes;
  private final boolean baselines;
  private final boolean profile;
  private final Class<?> hopMain;
  private final BooleanSupplier stop;
  private final Map<Work, Map<Contender, List<Run>>> runs = new EnumMap<>(Work.class);

  /** {@code hopMain} is the main class that runs a hop, in a JVM of its own. */
  public Bench(
      Scope scope,
      Servers servers,
      Sizes sizes,
      boolean baselines,
      boolean profile,
      Class<?> hopMain,
      BooleanSupplier stop) {
    this.hopMain = hopMain;
    this.scope = scope;
    this.servers = servers;
    this.sizes = sizes;
    this.baselines = baselines;
    this.profile = profile;
    this.stop = stop;
  }

  /** If it is stopped, it gives the works that it has finished. */
  public Results run(Set<Work> works) throws IOException {
    HopConfig configs = new HopConfig(scope, servers.config(), sizes.parallelism());
    try (BenchEnvironment ground = new BenchEnvironment(configs, servers, works)) {
      Data data = new Data(ground, sizes, stop);
      Trials trials = new Trials(ground, data, sizes, profile, hopMain, stop);
      Set<Work> finished = EnumSet.noneOf(Work.class);
      try {
        for (Work work : works) {
          data.prepare(work);
          if (work == Work.SNAPSHOT && servers.areLocal()) {
            // Whoever came first would otherwise pay for warming up the broker's JVM.
            System.err.println("Warming the servers up, with a run that does not count.");
            trials.run(work, Contender.LAKEHOP, 0);
          }
          for (int round = 1; round <= sizes.runs(); round++) {
            runRound(trials, work, round);
          }
          finished.add(work);
        }
      } catch (CancellationException stopped) {
        System.err.println("Cleaning up.");
        runs.keySet().retainAll(finished);
      }
      return Results.of(
          Conditions.of(ground, sizes, data.clicksPerSecond()), runs, finished.equals(works));
    }
  }

  private void runRound(Trials trials, Work work, int round) throws IOException {
    List<Contender> contenders =
        new ArrayList<>(baselines ? Contender.of(work) : List.of(Contender.LAKEHOP));
    if (round % 2 == 0) {
      Collections.reverse(contenders);
    }
    for (Contender contender : contenders) {
      Run run =
          lacksFoundation(work, contender)
              ? Run.failed("a run that it builds on has failed")
              : trials.run(work, contender, round);
      runs.computeIfAbsent(work, none -> new EnumMap<>(Contender.class))
          .computeIfAbsent(contender, none -> new ArrayList<>())
          .add(run);
      System.err.printf(
          "%s, run %s of %s: %s %s%n",
          work.title(), round, sizes.runs(), contender.title(), run.summary());
    }
  }

  /** In the lake, every peer reads the topics that Flink SQL wrote. */
  private boolean lacksFoundation(Work work, Contender contender) {
    Contender source =
        contender == Contender.LAKEHOP || work.endsInKafka() ? contender : Contender.FLINK_SQL;
    return work.foundations().stream()
        .flatMap(
            earlier ->
                runs
                    .getOrDefault(earlier, Map.of())
                    .getOrDefault(earlier.endsInKafka() ? source : contender, List.of())
                    .stream())
        .anyMatch(run -> run.failure() != null);
  }
}
