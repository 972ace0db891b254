package io.lakehop.sql.check;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites the Java code that Flink SQL generates, so that it calls the checks of {@link Overflows}
 * and the {@link FixedBuiltIns}.
 */
final class CodeRewriter {
  private static final String CHECKS = Overflows.class.getName();

  /** Matches from the start of a line, so never inside a user's text, whose breaks are escaped. */
  private static final String ASSIGNMENT = "(?m)^( *+result\\$\\d++) = \\s*+";

  /** A variable or a number, within any casts. */
  private static final String OPERAND = "((?:\\(+\\w+\\) ?)*\\(*-?[\\w$.]+\\)*)";

  private static final String TIMESTAMP =
      "(?:(?<![\\w$])[\\w$]++|\\(\\([\\w.]++\\) [\\w.]++\\(-?\\d++L, \\d++\\)\\))";
  private static final String INTEGER = "\\((byte|short|int|long)\\)";
  private static final String DECIMALS = "[\\w.]+\\.DecimalDataUtils\\.";

  private static final Pattern ON_INTEGERS =
      line(INTEGER + " \\(" + OPERAND + " ([-+*/]) " + OPERAND + "\\)");
  private static final Pattern NEGATION = line(INTEGER + " -\\(" + OPERAND + "\\)");
  private static final Pattern TO_INTEGER =
      line("\\(" + INTEGER + "\\((?:" + DECIMALS + "castToIntegral)?" + OPERAND + "\\)\\)");
  private static final Pattern TO_DECIMAL =
      line("(" + DECIMALS + "cast(?:From|ToDecimal)\\((.+), (\\d+, \\d+)\\))");
  private static final Pattern ON_DECIMALS =
      line("(" + DECIMALS + "(add|subtract|multiply|divide|mod)\\(.+\\))");
  private static final Pattern ABS =
      line("([\\w.]+\\.SqlFunctionUtils\\.abs\\(" + OPERAND + "\\))\\s*+");

  /** Flink casts an integer operand to the result's type, which may be too narrow for it. */
  private static final Pattern INTEGER_AMONG_DECIMALS =
      Pattern.compile("(castFrom\\([^,]++), \\d++, \\d++\\)");

  /** Java's division rounds towards 1970, giving earlier times the next day and negative hours. */
  private static final Pattern PART_OF_A_TIME =
      Pattern.compile(
          "(?m)^([^\"\\n]*?)(" + TIMESTAMP + "\\.getMillisecond\\(\\)) ?([/%]) ?(\\d++)L?");

  private static final String REPLACED =
      "org\\.apache\\.flink\\.table\\.(?:utils\\.DateTimeUtils|data\\.binary\\.BinaryStringDataUtil)\\.((?:(?:unixDate|unixTimestamp|timestamp)(?:Floor|Ceil)|extractFromTimestamp|truncate|toDecimal)\\()";

  private static final Pattern FAULTY_BUILT_IN = Pattern.compile("(?m)^([^\"\\n]*?)" + REPLACED);

  private static final Map<String, Integer> BITS =
      Map.of("byte", Byte.SIZE, "short", Short.SIZE, "int", Integer.SIZE, "long", Long.SIZE);

  /** The order matters: a negation becomes a subtraction, which is then checked. */
  private static final List<Rewrite> REWRITES =
      List.of(
          new Rewrite(
              TO_INTEGER,
              line -> "$1 = ($2) %s.narrowed($3, %d);".formatted(CHECKS, BITS.get(line.group(2)))),
          new Rewrite(
              TO_DECIMAL, line -> "$1 = %s.cast($3, $2, \"DECIMAL($4)\");".formatted(CHECKS)),
          new Rewrite(NEGATION, line -> "$1 = ($2) (0 - $3);"),
          new Rewrite(
              ON_INTEGERS,
              line ->
                  "$1 = ($2) %s.integer($3, '$4', $5, %d);"
                      .formatted(CHECKS, BITS.get(line.group(2)))),
          new Rewrite(ON_DECIMALS, CodeRewriter::onDecimals),
          new Rewrite(ABS, line -> "$1 = $2; %s.checkAbs($1);".formatted(CHECKS)),
          new Rewrite(
              PART_OF_A_TIME,
              line ->
                  "$1java.lang.Math.%s($2, $4L)"
                      .formatted(line.group(3).equals("/") ? "floorDiv" : "floorMod")),
          new Rewrite(FAULTY_BUILT_IN, line -> "$1%s.$2".formatted(FixedBuiltIns.class.getName())));

  private static final Pattern TEXT =
      Pattern.compile("\"[^\"\\\\\\n]*+(?:\\\\.[^\"\\\\\\n]*+)*+\"");

  /**
   * Matches all code that needs a rewrite, however its operands and variable are spelled. Casts of
   * decimal literals and of collections' elements are left to {@link StatementCheck}. Flink's code
   * splitter renames variables to {@code local$1}.
   */
  private static final Pattern NEEDS_A_REWRITE =
      Pattern.compile(
          String.join(
              "|",
              "= " + INTEGER + " (?:-\\(|\\(.* [-+*/] )",
              "DecimalDataUtils\\.(?:add|subtract|multiply|divide|mod)\\(",
              "castToIntegral\\((?!.*(?:decimal\\$\\d|\\.getDecimal\\())",
              "local\\$\\d++ = (?:\\("
                  + INTEGER
                  + "\\(|.*DecimalDataUtils\\.cast(?:From|ToDecimal))",
              "SqlFunctionUtils\\.abs\\((?!.*(?:DecimalData|\\dE-\\d))"));

  /** The current time, as in {@code queryStartTimestamp}, is exempt: it is never before 1970. */
  private static final Pattern NEEDS_A_FIX =
      Pattern.compile("(?<![Tt]imestamp\\)|null\\))\\.getMillisecond\\(\\) ?[/%]|" + REPLACED);

  private record Rewrite(Pattern lines, Function<MatchResult, String> replacement) {}

  private CodeRewriter() {}

  private static Pattern line(String value) {
    return Pattern.compile(ASSIGNMENT + value + ";$");
  }

  /** Returns the rewritten code. Rewriting it again changes nothing. */
  static String of(String code) {
    String checked = code;
    for (Rewrite rewrite : REWRITES) {
      checked = rewrite.lines.matcher(checked).replaceAll(rewrite.replacement);
    }
    return checked;
  }

  /** The first line of rewritten code that needed a rewrite, but matched none of them. */
  static Optional<String> missed(String checked) {
    return TEXT.matcher(checked)
        .replaceAll("\"\"")
        .lines()
        .filter(
            line ->
                NEEDS_A_FIX.matcher(line).find()
                    || (!line.contains(CHECKS) && NEEDS_A_REWRITE.matcher(line).find()))
        .map(String::strip)
        .findFirst();
  }

  private static String onDecimals(MatchResult line) {
    String call = INTEGER_AMONG_DECIMALS.matcher(line.group(2)).replaceAll("$1, 19, 0)");
    return "$1 = %s.decimal(%s, \"$3\");".formatted(CHECKS, Matcher.quoteReplacement(call));
  }
}
