package io.lakehop.bench;

import io.lakehop.flink.local.UserJars;
import io.lakehop.model.process.StopSignal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Runs a benchmark. The data is generated once. Every run of every contender gets the same data,
 * and its own topics and tables. Contenders take turns, in reverse order in every other round.
 */
public final class Bench {
  private final BenchEnvironment env;
  private final SourceData data;

  private final Map<Scenario, Map<Contender, List<RunResult>>> runs = new EnumMap<>(Scenario.class);

  /**
   * The options of {@code lakehop bench}.
   *
   * @param asked the scenarios of {@code --only}, or none for all
   * @param hopMain the main class that runs a hop in a JVM of its own
   */
  public record Options(
      Set<Scenario> asked,
      BenchSizes sizes,
      boolean baselines,
      boolean profile,
      Path output,
      Class<?> hopMain) {}

  /** What the benchmark needs from the command that runs it. */
  public interface Host {
    void startLog(Path log);

    void report(Results results, Path folder) throws IOException;
  }

  private Bench(BenchEnvironment env) {
    this.env = env;
    this.data = new SourceData(env);
  }

  /** Runs on the user's {@code own} servers, or else on local ones that it starts and stops. */
  public static Results run(Options options, @Nullable BenchServers own, Host host)
      throws IOException {
    Set<Scenario> scenarios =
        own == null ? Scenario.withPrerequisites(options.asked) : own.possible(options.asked);
    if (!scenarios.stream().allMatch(Scenario::timesCommands)) {
      options.sizes.checkRowsFitInMemory();
    }
    if (options.baselines) {
      Peers.check(own == null ? null : own.config());
    }
    BenchNames names = BenchNames.create(options.output);
    host.startLog(names.folder().resolve("logs/bench.log"));
    if (options.baselines) {
      Peers.build(names.folder().resolve("logs"));
    }
    try (StopSignal stop =
            new StopSignal(
                "Stopping. Press Ctrl-C again to quit at once, which leaves the benchmark's data on the servers.");
        BenchServers servers = own == null ? BenchServers.start(names, scenarios) : own) {
      UserJars.addFor(servers.config());
      Results results;
      try (var env = new BenchEnvironment(names, servers, options, scenarios, stop::wasGiven)) {
        results = new Bench(env).measure(scenarios);
      }
      host.report(results, names.folder());
      return results;
    } finally {
      FileUtils.deleteQuietly(names.work().toFile());
    }
  }

  /** Called in a hop's JVM once its job is submitted, to start the benchmark's clock. */
  public static void announceStart() {
    System.out.println(TimedProcess.STARTED);
  }

  /** After Ctrl-C, the results hold only the scenarios that had finished. */
  private Results measure(Set<Scenario> scenarios) throws IOException {
    List<Figure> figures = new ArrayList<>();
    Set<Scenario> finished = EnumSet.noneOf(Scenario.class);
    try {
      for (Scenario scenario : scenarios) {
        if (scenario.timesCommands()) {
          figures.addAll(Trial.measure(env, scenario));
          finished.add(scenario);
          continue;
        }
        data.prepare(scenario);
        if (scenario == scenarios.iterator().next()
            && scenario.endsInKafka()
            && env.servers.areLocal()) {
          // The first contender would otherwise pay for warming up the broker's JVM.
          System.err.println("Warming the servers up, with a run that does not count.");
          new RunExecutor(env, data, scenario, Contender.LAKEHOP, 0).run();
        }
        if (scenario == Scenario.CASCADE) {
          System.err.println(
              "Loading the child table into Iceberg, with a run that does not count.");
          RunResult load =
              new RunExecutor(
                      env, data, Scenario.SEQUENTIAL, Contender.LAKEHOP, scenario.pipeline(1))
                  .run();
          System.err.println(load.summary());
        }
        for (int round = 1; round <= env.sizes.runs(); round++) {
          runRound(scenario, round);
        }
        finished.add(scenario);
      }
    } catch (CancellationException stopped) {
      System.err.println("Cleaning up.");
      runs.keySet().retainAll(finished);
    }
    return Results.of(BenchMetadata.of(env, data), runs, figures, finished.equals(scenarios));
  }

  private void runRound(Scenario scenario, int round) throws IOException {
    List<Contender> contenders =
        new ArrayList<>(
            env.options.baselines ? Contender.of(scenario) : List.of(Contender.LAKEHOP));
    if (round % 2 == 0) {
      Collections.reverse(contenders);
    }
    for (Contender contender : contenders) {
      RunResult run =
          prerequisiteFailed(scenario, contender)
              ? RunResult.failed("a run that it builds on has failed")
              : new RunExecutor(env, data, scenario, contender, round).run();
      runs.computeIfAbsent(scenario, none -> new EnumMap<>(Contender.class))
          .computeIfAbsent(contender, none -> new ArrayList<>())
          .add(run);
      System.err.printf(
          "%s, run %s of %s: %s %s%n",
          scenario.title(), round, env.sizes.runs(), contender.title(), run.summary());
    }
  }

  /** Whether an input of this run failed. Peers that write to the lake read Flink SQL's topics. */
  private boolean prerequisiteFailed(Scenario scenario, Contender contender) {
    Contender source =
        contender == Contender.LAKEHOP || scenario.endsInKafka() ? contender : Contender.FLINK_SQL;
    for (Scenario earlier : scenario.prerequisites()) {
      Contender writer = earlier.endsInKafka() ? source : contender;
      List<RunResult> before = runs.getOrDefault(earlier, Map.of()).getOrDefault(writer, List.of());
      if (before.stream().anyMatch(run -> run.failure() != null)) {
        return true;
      }
    }
    return false;
  }
}
