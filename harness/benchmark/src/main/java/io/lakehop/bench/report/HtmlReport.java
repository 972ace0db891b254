package io.lakehop.bench.report;

import static io.lakehop.bench.report.Reports.format;
import static io.lakehop.bench.report.Svg.escape;
import static java.util.Objects.requireNonNull;

import io.lakehop.bench.BenchMetadata;
import io.lakehop.bench.Contender;
import io.lakehop.bench.Results;
import io.lakehop.bench.Results.Result;
import io.lakehop.bench.RunResult;
import io.lakehop.bench.Scenario;
import io.lakehop.model.text.Output;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Renders the report as one HTML page, which loads nothing and runs no script. */
final class HtmlReport {
  private static final String FRAME =
      """
      <!doctype html>
      <html lang="en">
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>Lakehop benchmark</title>
      <style>
      body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff; max-width: 66rem; margin: 2rem auto; padding: 0 1rem }
      h2 { margin-top: 2.5rem } h3 { font-size: 1rem; margin: 1rem 0 0 } svg { max-width: 100%%; height: auto }
      .wide { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px }
      th, td { padding: .2rem .5rem; text-align: right } td { white-space: nowrap } th:nth-child(-n+2), td:nth-child(-n+2) { text-align: left }
      .ours { font-weight: 600; border-top: 1px solid #d0d7de }
      .grid { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%%), 1fr)); gap: 0 1.5rem }
      </style>
      <h1>Lakehop benchmark</h1>
      %s
      </html>
      """;
  private static final double SHORTEST_STEP = 0.5;

  private HtmlReport() {}

  static String of(Results results) {
    StringBuilder body =
        new StringBuilder(paragraph(conditions(results.conditions())))
            .append(results.results().isEmpty() ? "" : table(results));
    if (!results.figures().isEmpty()) {
      body.append("<table><tr><th>").append(String.join("<th>", Reports.FIGURE_HEADINGS));
      results
          .figures()
          .forEach(
              figure -> {
                body.append("\n<tr>");
                figure.cells().forEach(cell -> body.append("<td>").append(escape(cell)));
              });
      body.append("</table>\n");
    }
    Reports.notes(results).forEach(note -> body.append(paragraph(note)));
    return FRAME.formatted(results.results().isEmpty() ? body : withCharts(body, results));
  }

  private static StringBuilder withCharts(StringBuilder body, Results results) {
    section(
            body,
            "Rows per second",
            "From the start of each job until its last row could be read."
                + (results.results().stream()
                        .allMatch(result -> result.contender() == Contender.LAKEHOP)
                    ? ""
                    : " A plain loop has no framework and no guarantees, and only appends to the lake. The Connect sink only appends too, and its time includes up to 2 s of waiting for its last commit."))
        .append(rates(results));
    section(
            body,
            "Rate over time",
            "Of each contender's middle run. Rows count when readers see them, so a step is a commit.")
        .append(ratesOverTime(results));
    for (Result result : measured(results).filter(each -> each.work().measuresLag()).toList()) {
      RunResult.Lag lag = requireNonNull(result.middle().lag());
      String explanation =
          format(
              "The longest that an update made in each second took from MySQL to a reader of the Iceberg table. The first %d seconds warm the job up, and are not in the percentiles.",
              results.conditions().warmUpSeconds());
      Svg.Line line = new Svg.Line(Contender.LAKEHOP, lag.worstSeconds());
      section(
              body,
              "End-to-end lag" + (result.work() == Scenario.CASCADE ? ", under cascades" : ""),
              explanation)
          .append(Svg.lines("seconds of lag", List.of(line)));
    }
    section(
            body,
            "CPU seconds per million rows",
            "Of the contender's process, without the servers'. Lakehop's includes the compaction that follows its last row. Less is better.")
        .append(bars(measured(results), Results.Median::cpuSecondsPerMillionRows, "%,.1f"));
    section(
            body,
            "Peak memory",
            "Resident, in MiB. A JVM takes more of the heap that it may have than it needs.")
        .append(
            bars(
                measured(results).filter(result -> median(result).peakBytes() != null),
                median -> (double) (requireNonNull(median.peakBytes()) >> 20),
                "%,.0f"));
    return body;
  }

  private static String ratesOverTime(Results results) {
    Map<Scenario, List<Svg.Line>> charts = new EnumMap<>(Scenario.class);
    for (Result result : measured(results).toList()) {
      Svg.Line line = new Svg.Line(result.contender(), steps(result.middle().progress()));
      charts.computeIfAbsent(result.work(), none -> new ArrayList<>()).add(line);
    }
    StringBuilder grid = new StringBuilder("<div class=\"grid\">");
    charts.forEach(
        (work, lines) ->
            grid.append(
                format(
                    "<div><h3>%s</h3>%s</div>", escape(work.title()), Svg.lines("rows/s", lines))));
    return grid + "</div>";
  }

  static String rates(Results results) {
    return bars(
        measured(results).filter(result -> !result.work().measuresLag()),
        median -> (double) median.rowsPerSecond(),
        "%,.0f rows/s");
  }

  private static Stream<Result> measured(Results results) {
    return results.results().stream().filter(result -> result.median() != null);
  }

  private static Results.Median median(Result result) {
    return requireNonNull(result.median());
  }

  private static String bars(
      Stream<Result> results, ToDoubleFunction<Results.Median> figure, String label) {
    List<Svg.Bar> bars = new ArrayList<>();
    for (Result result : results.toList()) {
      double value = figure.applyAsDouble(median(result));
      bars.add(new Svg.Bar(result.work().title(), result.contender(), value, format(label, value)));
    }
    return Svg.bars(bars);
  }

  /** Turns cumulative row counts into a step line of the rate between them. */
  private static List<RunResult.Point> steps(List<RunResult.Point> progress) {
    List<RunResult.Point> steps = new ArrayList<>();
    RunResult.Point last = new RunResult.Point(0, 0);
    double end = progress.isEmpty() ? 0 : progress.get(progress.size() - 1).second();
    for (RunResult.Point next : progress) {
      if (next.second() > last.second()
          && (next.second() >= end
              || (next.second() - last.second() >= SHORTEST_STEP
                  && end - next.second() >= SHORTEST_STEP))) {
        double rate = (next.value() - last.value()) / (next.second() - last.second());
        steps.add(new RunResult.Point(last.second(), rate));
        steps.add(new RunResult.Point(next.second(), rate));
        last = next;
      }
    }
    steps.add(new RunResult.Point(end, 0));
    return steps;
  }

  private static String conditions(BenchMetadata run) {
    return format(
        "Run %s on %s, with Java %s (%s) and parallelism %d. %s%s Each figure is the median of %s.",
        run.id(),
        run.machine(),
        run.java(),
        String.join(" ", run.jvmOptions()),
        run.parallelism(),
        run.localServers()
            ? "The servers shared this machine."
            : "The servers were those of a config file.",
        run.mysql() == null
            ? ""
            : format(
                " MySQL %s had %,d orders, and then took as many updates, %d to a statement and %d to a transaction.",
                run.mysql(), run.rows(), run.statementRows(), run.transactionRows()),
        Output.count(run.runs(), "run"));
  }

  private static String table(Results results) {
    StringBuilder table = new StringBuilder("<div class=\"wide\"><table><tr>");
    Reports.HEADINGS.forEach(heading -> table.append("<th>").append(escape(heading)));
    for (Result result : results.results()) {
      table.append(result.contender() == Contender.LAKEHOP ? "\n<tr class=\"ours\">" : "\n<tr>");
      Reports.cells(result).forEach(cell -> table.append("<td>").append(escape(cell)));
    }
    return table.append("</table></div>\n").toString();
  }

  private static StringBuilder section(StringBuilder body, String title, String explanation) {
    return body.append("\n<h2>").append(title).append("</h2>").append(paragraph(explanation));
  }

  private static String paragraph(String text) {
    return "<p>" + escape(text) + "</p>\n";
  }
}
