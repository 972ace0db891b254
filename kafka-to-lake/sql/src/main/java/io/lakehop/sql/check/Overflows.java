package io.lakehop.sql.check;

import static io.lakehop.sql.check.Numbers.fits;
import static io.lakehop.sql.check.SqlErrors.badQuery;

import io.lakehop.model.error.TableProblem;
import java.math.BigDecimal;
import org.apache.flink.table.data.DecimalData;
import org.jspecify.annotations.Nullable;

/**
 * Fails arithmetic whose result is too large for its type, where Flink would wrap an integer around
 * or make a decimal NULL. {@link CodeRewriter} puts these calls into generated code.
 */
public final class Overflows {
  private Overflows() {}

  public static long integer(long left, char operator, long right, int bits) {
    if (operator == '/' && right != -1) {
      return left / right;
    }
    long result;
    try {
      result =
          switch (operator) {
            case '+' -> Math.addExact(left, right);
            case '-' -> Math.subtractExact(left, right);
            case '/' -> Math.negateExact(left);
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

  public static long narrowed(long value, int bits) {
    if (!fits(value, bits)) {
      throw tooWide(value, bits);
    }
    return value;
  }

  public static long narrowed(double value, int bits) {
    if (!(value >= -0x1p63 && value < 0x1p63 && fits((long) value, bits))) {
      throw tooWide(value, bits);
    }
    return (long) value;
  }

  public static long narrowed(DecimalData value, int bits) {
    BigDecimal number = value.toBigDecimal();
    if (!fits(number, bits)) {
      throw tooWide(value, bits);
    }
    return number.longValue();
  }

  private static TableProblem tooWide(Object value, int bits) {
    return badQuery(
        "%s is too large for %d bits. Use a wider type, or TRY_CAST to get NULL. If it is in the list of an IN, use = and OR; if it comes from TIMESTAMPDIFF, a larger unit."
            .formatted(value, bits));
  }

  public static void checkAbs(@Nullable Object result) {
    if (result instanceof Number least && least.longValue() < 0) {
      throw badQuery(
          "ABS of %s is too large for its type. CAST the operand to a wider one.".formatted(least));
    }
  }

  public static DecimalData cast(Object value, @Nullable DecimalData result, String type) {
    if (result == null) {
      throw badQuery(
          "%s has too many digits for %s. Use a wider DECIMAL, or TRY_CAST to get NULL. If it is in the list of an IN, use = and OR."
              .formatted(value, type));
    }
    return result;
  }

  /** Is called only if neither operand is NULL, so a null result means an overflow. */
  public static DecimalData decimal(@Nullable DecimalData result, String verb) {
    if (result == null) {
      throw badQuery(
          "To %s two decimals gives more digits than their type has, which is 38 at most. CAST one to DOUBLE, or to a DECIMAL with fewer digits after the point."
              .formatted(verb));
    }
    return result;
  }

  private static TableProblem tooLarge(String expression, int bits) {
    return badQuery(
        "The result of %s is too large for %d bits. CAST its first operand to %s."
            .formatted(expression, bits, bits < Long.SIZE ? "BIGINT" : "DECIMAL(38, 0)"));
  }
}
