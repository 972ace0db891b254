package io.lakehop.mysql.encode;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.ValueType;
import java.time.YearMonth;

/** Finishes a date or time whose text, as MySQL prints it, was just written after a quote. */
record Dates(boolean keepImpossible, boolean utcSuffix) {

  static Dates of(Column column) {
    ValueType.Kind kind = column.type().kind();
    return new Dates(kind == ValueType.Kind.STRING, kind == ValueType.Kind.TIMESTAMPTZ);
  }

  /** Closes the string that starts at {@code from}, and says whether it may stay. */
  boolean close(JsonBuffer out, int from) {
    if (utcSuffix) {
      out.put('Z');
    }
    out.put('"');
    byte[] text = out.array();
    int year = twoDigits(text, from) * 100 + twoDigits(text, from + 2);
    int month = twoDigits(text, from + 5);
    int day = twoDigits(text, from + 8);
    return keepImpossible
        || (month >= 1 && day >= 1 && (day <= 28 || YearMonth.of(year, month).isValidDay(day)));
  }

  private static int twoDigits(byte[] text, int at) {
    return (text[at] - '0') * 10 + (text[at + 1] - '0');
  }
}
