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
    boolean complete, boolean verified, Conditions conditions, List<Result> results) {
  /**
   * One contender in one work.
   *
   * @param median null if any run failed
   * @param timesFastestPeer Lakehop's rate over that of the fastest peer; null for the others, and
   *     unless every peer was measured
   */
  public record Result(
      Work work,
      Contender contender,
      @Nullable Median median,
      @Nullable Double timesFastestPeer,
      List<Run> runs) {
    /** The run in the middle, by its time or its lag. Of two, the worse. */
    public Run middle() {
      return runs.stream()
          .sorted(
              Comparator.comparingDouble(
                  run -> run.lag() == null ? run.seconds() : run.lag().millis().p99()))
          .toList()
          .get(runs.size() / 2);
    }
  }

  /** Each is the median of its own. Of two in the middle, it is the worse. */
  public record Median(
      long rowsPerSecond,
      double seconds,
      double secondsWithStart,
      double cpuSecondsPerMillionRows,
      @Nullable Long peakBytes) {
    static @Nullable Median of(List<Run> runs) {
      if (runs.stream().anyMatch(run -> run.failure() != null)) {
        return null;
      }
      return new Median(
          Math.round(-of(runs, run -> (double) -run.rowsPerSecond())),
          of(runs, Run::seconds),
          of(runs, Run::secondsWithStart),
          of(runs, run -> run.cpuSeconds() * 1e6 / run.rows()),
          runs.stream().anyMatch(run -> run.peakBytes() == null)
              ? null
              : (Long) Math.round(of(runs, run -> (double) requireNonNull(run.peakBytes()))));
    }

    private static double of(List<Run> runs, ToDoubleFunction<Run> figure) {
      return runs.stream().mapToDouble(figure).sorted().toArray()[runs.size() / 2];
    }
  }

  public static Results of(
      Conditions conditions, Map<Work, Map<Contender, List<Run>>> runs, boolean complete) {
    List<Result> results = new ArrayList<>();
    runs.forEach(
        (work, contenders) ->
            contenders.forEach(
                (contender, own) ->
                    results.add(
                        new Result(
                            work,
                            contender,
                            Median.of(own),
                            contender == Contender.LAKEHOP
                                ? ratio(work, Median.of(own), contenders)
                                : null,
                            List.copyOf(own)))));
    return new Results(
        complete,
        complete && results.stream().allMatch(result -> result.median != null),
        conditions,
        results);
  }

  private static @Nullable Double ratio(
      Work work, @Nullable Median ours, Map<Contender, List<Run>> contenders) {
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
