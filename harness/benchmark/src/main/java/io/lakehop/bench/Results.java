package io.lakehop.bench;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * All that a benchmark measured.
 *
 * @param complete false if it was stopped
 * @param verified whether it is complete, and no run failed
 */
public record Results(
    boolean complete,
    boolean verified,
    BenchMetadata conditions,
    List<Result> results,
    List<Figure> figures) {
  /**
   * The runs of one contender in one scenario.
   *
   * @param median null if any run failed
   * @param timesFastestPeer Lakehop's rate over the fastest peer's; null for other contenders, or
   *     if a peer was not measured
   */
  public record Result(
      Scenario work,
      Contender contender,
      @Nullable Median median,
      @Nullable Double timesFastestPeer,
      List<RunResult> runs) {
    /** The median run by time, or by p99 lag. For an even number of runs, it is the worse one. */
    public RunResult middle() {
      return runs.stream()
          .sorted(
              Comparator.comparingDouble(
                  run -> run.lag() == null ? run.seconds() : run.lag().millis().p99()))
          .toList()
          .get(runs.size() / 2);
    }
  }

  /** Each figure's own median. For an even number of runs, it is the worse middle value. */
  public record Median(
      long rowsPerSecond,
      double seconds,
      double secondsWithStart,
      double cpuSecondsPerMillionRows,
      @Nullable Long peakBytes) {
    static @Nullable Median of(List<RunResult> runs) {
      if (runs.stream().anyMatch(run -> run.failure() != null)) {
        return null;
      }
      return new Median(
          Math.round(-of(runs, run -> (double) -run.rowsPerSecond())),
          of(runs, RunResult::seconds),
          of(runs, RunResult::secondsWithStart),
          of(runs, run -> run.cpuSeconds() * 1e6 / run.rows()),
          runs.stream().anyMatch(run -> run.peakBytes() == null)
              ? null
              : (Long) Math.round(of(runs, run -> (double) requireNonNull(run.peakBytes()))));
    }

    private static double of(List<RunResult> runs, ToDoubleFunction<RunResult> figure) {
      return runs.stream().mapToDouble(figure).sorted().toArray()[runs.size() / 2];
    }
  }

  static Results of(
      BenchMetadata conditions,
      Map<Scenario, Map<Contender, List<RunResult>>> runs,
      List<Figure> figures,
      boolean complete) {
    List<Result> results = new ArrayList<>();
    runs.forEach(
        (work, contenders) ->
            contenders.forEach(
                (contender, own) -> {
                  Median median = Median.of(own);
                  Double ratio =
                      contender == Contender.LAKEHOP ? ratio(work, median, contenders) : null;
                  results.add(new Result(work, contender, median, ratio, List.copyOf(own)));
                }));
    return new Results(
        complete,
        complete
            && results.stream().allMatch(result -> result.median != null)
            && figures.stream().allMatch(figure -> figure.value() != null),
        conditions,
        results,
        figures);
  }

  private static @Nullable Double ratio(
      Scenario work, @Nullable Median ours, Map<Contender, List<RunResult>> contenders) {
    long fastest = 0;
    for (Contender peer : Contender.of(work).stream().filter(Contender::isPeer).toList()) {
      Median median = contenders.containsKey(peer) ? Median.of(contenders.get(peer)) : null;
      if (median == null) {
        return null;
      }
      fastest = Math.max(fastest, median.rowsPerSecond);
    }
    return ours == null || fastest == 0 ? null : (Double) ((double) ours.rowsPerSecond / fastest);
  }
}
