package io.lakehop.model.text;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table for a terminal, with numbers aligned to the right. */
public final class TextTable {
  private final List<List<String>> rows = new ArrayList<>();
  private final BitSet numeric = new BitSet();
  private boolean hidesEmptyColumns;

  public TextTable(String... headings) {
    rows.add(List.of(headings));
  }

  /** Aligns this column and all later ones to the right, for numbers given as text. */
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
    hidesEmptyColumns = true;
    return this;
  }

  @Override
  public String toString() {
    List<StringJoiner> lines = rows.stream().map(row -> new StringJoiner("  ")).toList();
    for (int column = 0; column < rows.get(0).size(); column++) {
      List<String> cells = cells(column);
      if (hidesEmptyColumns && cells.size() > 1 && cells.stream().skip(1).allMatch("-"::equals)) {
        continue;
      }
      int width = cells.stream().mapToInt(String::length).max().orElseThrow();
      for (int row = 0; row < cells.size(); row++) {
        String cell = cells.get(row);
        String padding = " ".repeat(width - cell.length());
        lines.get(row).add(numeric.get(column) ? padding + cell : cell + padding);
      }
    }
    return lines.stream()
        .map(line -> line.toString().stripTrailing() + "\n")
        .collect(Collectors.joining());
  }

  private List<String> cells(int column) {
    return rows.stream().map(row -> row.get(column)).toList();
  }
}
