package io.lakehop.bench.report;

import io.lakehop.bench.Results;
import io.lakehop.bench.Results.Result;
import io.lakehop.bench.RunResult;
import io.lakehop.bench.Scenario;
import io.lakehop.model.text.Output;
import io.lakehop.model.text.TextTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/** Formats a benchmark's results as terminal text, JSON and HTML. */
public final class Reports {
  static final List<String> HEADINGS =
      List.of(
          "Work",
          "Contender",
          "Rows/s",
          "Range",
          "Seconds",
          "With start",
          "CPU s/M rows",
          "Peak MiB",
          "To fastest peer");

  static final List<String> FIGURE_HEADINGS = List.of("Whole commands", "Figure");

  private Reports() {}

  /** Writes the report's files, and returns the path of the HTML page. */
  public static Path write(Results results, Path folder) throws IOException {
    Files.writeString(folder.resolve("results.json"), Output.toJson(results) + "\n");
    if (!results.results().isEmpty()) {
      Files.writeString(folder.resolve("rates.svg"), HtmlReport.rates(results));
    }
    return Files.writeString(folder.resolve("report.html"), HtmlReport.of(results));
  }

  public static String text(Results results) {
    TextTable table = new TextTable(HEADINGS.toArray(String[]::new)).withNumbersFrom(2);
    results.results().forEach(result -> table.add(cells(result).toArray()));
    TextTable figures = new TextTable(FIGURE_HEADINGS.toArray(String[]::new));
    results.figures().forEach(figure -> figures.add(figure.cells().toArray()));
    return (results.results().isEmpty() ? "" : table.withoutEmptyColumns() + "\n")
        + (results.figures().isEmpty() ? "" : figures + "\n")
        + String.join("\n", notes(results))
        + "\n";
  }

  static List<String> cells(Result result) {
    Results.Median median = result.median();
    List<String> cells =
        new ArrayList<>(List.of(result.work().title(), result.contender().title()));
    if (median == null) {
      cells.add("failed");
      cells.addAll(Collections.nCopies(HEADINGS.size() - cells.size(), ""));
      return cells;
    }
    LongSummaryStatistics rates =
        result.runs().stream().mapToLong(RunResult::rowsPerSecond).summaryStatistics();
    cells.addAll(
        List.of(
            format("%,d", median.rowsPerSecond()),
            rates.getCount() == 1
                ? ""
                : format(
                    "%+.0f%% %+.0f%%",
                    100.0 * rates.getMin() / median.rowsPerSecond() - 100,
                    100.0 * rates.getMax() / median.rowsPerSecond() - 100),
            format("%.1f", median.seconds()),
            format("%.1f", median.secondsWithStart()),
            format("%,.1f", median.cpuSecondsPerMillionRows()),
            median.peakBytes() == null ? "" : format("%,d", median.peakBytes() >> 20),
            result.timesFastestPeer() == null ? "" : format("%.2fx", result.timesFastestPeer())));
    return cells;
  }

  /** The lines below the table: the lag, the failures, and how many runs were verified. */
  static List<String> notes(Results results) {
    List<String> notes = new ArrayList<>();
    for (Result result : results.results()) {
      RunResult.Lag lag = result.median() == null ? null : result.middle().lag();
      if (lag != null) {
        notes.add(
            format(
                "Lag from MySQL to Iceberg, at %,d updates/s%s with %s commits: p50 %.2f s, p99 %.2f s, max %.2f s. After the start it was up to %.2f s.",
                lag.updatesPerSecond(),
                result.work() == Scenario.CASCADE
                    ? format(
                        " and %,d deletes/s of their parents,",
                        results.conditions().parentDeletesPerSecond())
                    : "",
                result.work().commitInterval().toMillis() + " ms",
                lag.millis().p50() / 1000,
                lag.millis().p99() / 1000,
                lag.millis().max() / 1000,
                lag.worstSeconds().stream()
                    .mapToDouble(RunResult.Point::value)
                    .max()
                    .orElseThrow()));
        if (lag.updatesPerSecond() < results.conditions().rate() * 0.98) {
          notes.add(
              format(
                  "MySQL did not take the %,d updates/s that were asked for.",
                  results.conditions().rate()));
        }
      }
      for (RunResult run : result.runs()) {
        if (run.failure() != null) {
          String subject = result.work().title() + ", " + result.contender().title();
          notes.add(Output.printable(subject + ": " + run.failure() + "."));
        }
      }
    }
    if (results.conditions().indexBytesPerRow() != null) {
      notes.add(
          format(
              "The row index took %,d bytes for each row.",
              results.conditions().indexBytesPerRow()));
    }
    if (results.results().stream().anyMatch(result -> result.work() == Scenario.SHARDS)) {
      notes.add(
          "The orders lay in %s on %s."
              .formatted(
                  Output.count(results.conditions().shards(), "shard"),
                  Output.count(results.conditions().shardServers(), "server")));
    }
    Long clicks = results.conditions().generatedClicksPerSecond();
    if (clicks != null) {
      notes.add(format("The generator sent %,d clicks/s.", clicks));
    }
    if (!results.complete()) {
      notes.add("It was stopped, and has only the works that it had finished.");
    }
    List<RunResult> runs =
        results.results().stream().flatMap(each -> each.runs().stream()).toList();
    long verified = runs.stream().filter(run -> run.failure() == null).count();
    if (!runs.isEmpty()) {
      notes.add("Verified: %s of %s.".formatted(verified, Output.count(runs.size(), "run")));
    }
    if (!results.figures().isEmpty()
        && results.figures().stream().allMatch(figure -> figure.value() != null)) {
      notes.add("Verified: each pipeline of the whole commands.");
    }
    return notes;
  }

  static String format(String format, @Nullable Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
