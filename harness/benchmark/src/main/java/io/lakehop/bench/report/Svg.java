package io.lakehop.bench.report;

import static io.lakehop.bench.report.Reports.format;

import io.lakehop.bench.Contender;
import io.lakehop.bench.RunResult;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** Draws SVG charts. Every axis starts at zero, and a contender always has the same colour. */
final class Svg {
  private static final int WIDTH = 760;
  private static final int LABELS = 170;
  private static final int LONGEST_BAR = 470;
  private static final int ROW = 20;
  private static final int PLOT_LEFT = 50;
  private static final int PLOT_TOP = 46;
  private static final int PLOT_WIDTH = 400;
  private static final int PLOT_HEIGHT = 160;

  record Bar(String group, Contender contender, double value, String label) {}

  record Line(Contender contender, List<RunResult.Point> points) {}

  private Svg() {}

  static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }

  /** Each group has a scale of its own. */
  static String bars(List<Bar> bars) {
    StringBuilder marks = new StringBuilder();
    int y = 0;
    for (List<Bar> group :
        bars.stream()
            .collect(Collectors.groupingBy(Bar::group, LinkedHashMap::new, Collectors.toList()))
            .values()) {
      y += ROW + ROW / 2;
      marks.append(text(8, y - 6, "font-weight=\"600\"", group.get(0).group));
      double most =
          Math.max(Double.MIN_NORMAL, group.stream().mapToDouble(Bar::value).max().orElseThrow());
      for (Bar bar : group) {
        double length = bar.value / most * LONGEST_BAR;
        marks
            .append(text(LABELS - 8, y + 13, "text-anchor=\"end\"", bar.contender.title()))
            .append(
                format(
                    "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>%n",
                    LABELS, y + 1, length, ROW - 4, colour(bar.contender)))
            .append(text(LABELS + length + 6, y + 13, "", bar.label));
        y += ROW;
      }
    }
    return frame(WIDTH, y + ROW / 2, marks);
  }

  static String lines(String unit, List<Line> lines) {
    double right = step(most(lines, RunResult.Point::second)) * 4;
    double top = step(most(lines, RunResult.Point::value)) * 4;
    int bottom = PLOT_TOP + PLOT_HEIGHT;
    StringBuilder marks = new StringBuilder(text(0, PLOT_TOP - 12, "", unit));
    for (int tick = 0; tick <= 4; tick++) {
      int y = bottom - tick * PLOT_HEIGHT / 4;
      marks
          .append(format("<path d=\"M%d %dh%d\" stroke=\"#d0d7de\"/>", PLOT_LEFT, y, PLOT_WIDTH))
          .append(text(PLOT_LEFT - 6, y + 4, "text-anchor=\"end\"", brief(top * tick / 4)))
          .append(
              text(
                  PLOT_LEFT + tick * PLOT_WIDTH / 4.0,
                  bottom + 16,
                  "text-anchor=\"middle\"",
                  brief(right * tick / 4) + " s"));
    }
    int legend = 0;
    for (Line line : lines) {
      String colour = colour(line.contender);
      StringJoiner points = new StringJoiner(" ");
      for (RunResult.Point point : line.points) {
        double x = PLOT_LEFT + point.second() / right * PLOT_WIDTH;
        points.add(format("%.1f,%.1f", x, bottom - point.value() / top * PLOT_HEIGHT));
      }
      marks.append(
          format(
              "<polyline fill=\"none\" stroke-width=\"2\" stroke=\"%s\" points=\"%s\"/>%n",
              colour, points));
      marks
          .append(
              format(
                  "<rect x=\"%d\" y=\"5\" width=\"10\" height=\"10\" fill=\"%s\"/>",
                  legend, colour))
          .append(text(legend + 14, 14, "", line.contender.title()));
      legend += 28 + 7 * line.contender.title().length();
    }
    return frame(PLOT_LEFT + PLOT_WIDTH + 24, bottom + 24, marks);
  }

  private static double most(List<Line> lines, ToDoubleFunction<RunResult.Point> coordinate) {
    DoubleStream values =
        lines.stream().flatMap(line -> line.points.stream()).mapToDouble(coordinate);
    return Math.max(0.1, values.max().orElse(1));
  }

  /** The smallest round tick interval with which four ticks reach the value. */
  private static double step(double value) {
    double power = Math.pow(10, Math.floor(Math.log10(value / 4)));
    return DoubleStream.of(1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
        .map(round -> round * power)
        .filter(step -> step * 4 >= value)
        .findFirst()
        .orElse(10 * power);
  }

  private static String brief(double value) {
    int thousands = value >= 1e6 ? 2 : value >= 1e3 ? 1 : 0;
    return new BigDecimal(value / Math.pow(1000, thousands), new MathContext(3))
            .stripTrailingZeros()
            .toPlainString()
        + List.of("", "k", "M").get(thousands);
  }

  private static String colour(Contender contender) {
    return switch (contender) {
      case LAKEHOP -> "#0072b2";
      case FLINK_SQL -> "#e69f00";
      case DEBEZIUM -> "#009e73";
      case ICEBERG_SINK -> "#cc79a7";
      case SPARK -> "#d55e00";
      case LOOPS -> "#a0a7ae";
    };
  }

  private static String text(double x, double y, String attributes, String text) {
    return format("<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>%n", x, y, attributes, escape(text));
  }

  private static String frame(int width, int height, CharSequence marks) {
    return format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%1$d\" height=\"%2$d\" viewBox=\"0 0 %1$d %2$d\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#1f2328\">%n<rect width=\"%1$d\" height=\"%2$d\" fill=\"#fff\"/>%n%3$s</svg>%n",
        width, height, marks);
  }
}
