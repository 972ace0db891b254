package io.lakehop.iceberg.owner;

import java.util.List;

/**
 * The end position of an input at one moment. {@code isComplete} says that a table at that position
 * has all its rows and column values. Only then may readers see a rebuild or a new column.
 */
public record InputEnd(List<Long> position, boolean isComplete) {
  public static final InputEnd UNKNOWN = new InputEnd(List.of(), false);
}
