package io.lakehop.model.text;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Columns for a terminal, with numbers to the right. */
public final class TextTable {
  private final List<List<String>> rows = new ArrayList<>();
  private final BitSet numeric = new BitSet();

  public TextTable(String... headings) {
    rows.add(List.of(headings));
  }

  /** For numbers that come as text. */
  public TextTable withNumbersFrom(int column) {
    numeric.set(column, rows.get(0).size());
    return this;
  }

  public void add(@Nullable Object... cells) {
    List<String> row = new ArrayList<>();
    for (Object cell : cells) {
      if (cell instanceof Number) {
        numeric.set(row.size());
      }
      String text =
          cell instanceof Long count
              ? String.format(Locale.ROOT, "%,d", count)
              : Objects.toString(cell, "");
      row.add(text.isEmpty() ? "-" : Output.printable(text));
    }
    rows.add(row);
  }

  /** Leaves out the columns in which no row has a value. */
  public TextTable withoutEmptyColumns() {
    int[] used =
        IntStream.range(0, rows.get(0).size())
            .filter(column -> rows.stream().skip(1).anyMatch(row -> !row.get(column).equals("-")))
            .toArray();
    TextTable narrow = new TextTable();
    narrow.rows.clear();
    rows.forEach(row -> narrow.rows.add(IntStream.of(used).mapToObj(row::get).toList()));
    IntStream.range(0, used.length)
        .forEach(column -> narrow.numeric.set(column, numeric.get(used[column])));
    return rows.size() == 1 ? this : narrow;
  }

  @Override
  public String toString() {
    int[] widths =
        IntStream.range(0, rows.get(0).size())
            .map(
                column ->
                    rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow())
            .toArray();
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      StringJoiner line = new StringJoiner("  ");
      for (int column = 0; column < widths.length; column++) {
        String padding = " ".repeat(widths[column] - row.get(column).length());
        line.add(numeric.get(column) ? padding + row.get(column) : row.get(column) + padding);
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }
}
