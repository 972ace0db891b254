package io.lakehop.lake.sql;

import io.lakehop.contract.error.TableProblem;
import java.math.BigInteger;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.flink.table.data.DecimalData;
import org.jspecify.annotations.Nullable;

/**
 * Makes an error of arithmetic whose result is too large for its type. Flink wraps an integer
 * around, and gives NULL for a decimal.
 */
public final class Overflows {
  /** A whole line, so never the inside of a user's text, whose line breaks are escaped. */
  private static final String ASSIGNMENT = "(?m)^( *+result\\$\\d++ = )";

  /** A variable or a number, within any casts. */
  private static final String OPERAND = "((?:\\(+\\w+\\) ?)*\\(*-?[\\w$]+\\)*)";

  private static final Pattern ON_INTEGERS =
      Pattern.compile(
          ASSIGNMENT
              + "\\((byte|short|int|long)\\) \\("
              + OPERAND
              + " ([-+*]) "
              + OPERAND
              + "\\);$");
  private static final Pattern NEGATION =
      Pattern.compile(ASSIGNMENT + "(\\((?:byte|short|int|long)\\)) -\\(" + OPERAND + "\\);$");
  private static final Pattern NARROWING =
      Pattern.compile(ASSIGNMENT + "\\(\\((byte|short|int)\\)\\(([\\w$]++)\\)\\);$");
  private static final Pattern ON_DECIMALS =
      Pattern.compile(
          ASSIGNMENT + "([\\w.]+\\.DecimalDataUtils\\.(add|subtract|multiply|divide)\\(.+\\));$");

  private static final Pattern TEXT_OR_COMMENT =
      Pattern.compile("(?s)('[^']*+'|`[^`]*+`)|(?:--|//)[^\\r\\n]*+|/\\*.*?(?:\\*/|\\z)");

  private static final String WORD = "(?:[\\w$.]|(?<=[\\d.][eE])[-+])++";

  /**
   * The group is a product that begins with its constants. The rest is what must be stepped over to
   * find one.
   */
  private static final Pattern CONSTANTS =
      Pattern.compile(
          "[*/%][-+\\s]*+" + WORD + "|(\\d++(?:\\s*+\\*\\s*+\\d++(?![\\w.]))++)|" + WORD);

  private static final Map<String, Integer> BITS =
      Map.of("byte", Byte.SIZE, "short", Short.SIZE, "int", Integer.SIZE, "long", Long.SIZE);

  private Overflows() {}

  /** The same code of Flink's making, with our calls in place of its arithmetic. */
  static String checkedIn(String code) {
    String self = Overflows.class.getName();
    String narrowed =
        NARROWING
            .matcher(code)
            .replaceAll(
                line -> "$1($2) %s.narrowed($3, %d);".formatted(self, BITS.get(line.group(2))));
    String subtracted = NEGATION.matcher(narrowed).replaceAll("$1$2 (0 - $3);");
    String onIntegers =
        ON_INTEGERS
            .matcher(subtracted)
            .replaceAll(
                line ->
                    "$1($2) %s.integer($3, '$4', $5, %d);"
                        .formatted(self, BITS.get(line.group(2))));
    return ON_DECIMALS.matcher(onIntegers).replaceAll("$1" + self + ".decimal($2, \"$3\");");
  }

  /** For generated code. */
  public static long integer(long left, char operator, long right, int bits) {
    long result;
    try {
      result =
          switch (operator) {
            case '+' -> Math.addExact(left, right);
            case '-' -> Math.subtractExact(left, right);
            default -> Math.multiplyExact(left, right);
          };
    } catch (ArithmeticException e) {
      throw tooLarge(left + " " + operator + " " + right, bits);
    }
    if (!fits(result, bits)) {
      throw tooLarge(left + " " + operator + " " + right, bits);
    }
    return result;
  }

  /** For generated code. */
  public static long narrowed(long value, int bits) {
    if (!fits(value, bits)) {
      throw new TableProblem(
          "%d is too large for %d bits. CAST to a wider type, or give TIMESTAMPDIFF a larger unit."
              .formatted(value, bits));
    }
    return value;
  }

  /** For generated code. */
  public static long narrowed(double value, int bits) {
    return narrowed((long) value, bits);
  }

  private static boolean fits(long value, int bits) {
    int spare = Long.SIZE - bits;
    return (value << spare) >> spare == value;
  }

  /** For generated code, which has found that neither operand is NULL. */
  public static DecimalData decimal(@Nullable DecimalData result, String verb) {
    if (result == null) {
      throw new TableProblem(
          "To %s two decimals gives more digits than their type has, which is 38 at most. CAST one to DOUBLE, or to a DECIMAL with fewer digits after the point."
              .formatted(verb));
    }
    return result;
  }

  /**
   * Throws a {@link TableProblem} for a product such as {@code 30 * 86400 * 1000}, which the
   * planner works out itself, unchecked.
   */
  public static void checkConstants(String sql) {
    String code =
        TEXT_OR_COMMENT.matcher(sql).replaceAll(found -> found.group(1) == null ? " " : "?");
    CONSTANTS
        .matcher(code)
        .results()
        .map(found -> found.group(1))
        .filter(Objects::nonNull)
        .forEach(Overflows::checkProduct);
  }

  private static void checkProduct(String text) {
    BigInteger product = BigInteger.ONE;
    int bits = Integer.SIZE;
    for (String digits : text.split("\\s*+\\*\\s*+", -1)) {
      // So many digits make a decimal, or an error of Flink's.
      if (digits.length() >= String.valueOf(Long.MAX_VALUE).length()) {
        return;
      }
      BigInteger factor = new BigInteger(digits);
      bits = factor.bitLength() < Integer.SIZE ? bits : Long.SIZE;
      product = product.multiply(factor);
      if (product.bitLength() >= bits) {
        throw tooLarge("%.200s".formatted(text.replaceAll("\\s+", " ")), bits);
      }
    }
  }

  private static TableProblem tooLarge(String expression, int bits) {
    return new TableProblem(
        "The result of %s is too large for %d bits. CAST its first operand to %s."
            .formatted(expression, bits, bits < Long.SIZE ? "BIGINT" : "DECIMAL(38, 0)"));
  }
}
