package io.lakehop.model.config;

import java.io.Serializable;
import java.util.List;

/**
 * A table's {@code where}.
 *
 * @param text the condition in one spelling, whatever its spaces and the case of its keywords
 */
public record Where(String text, Condition condition) implements Serializable {

  /** A test of a row. As in SQL, it is true, false or unknown. */
  public sealed interface Condition extends Serializable {}

  public record And(List<Condition> parts) implements Condition {}

  public record Not(Condition part) implements Condition {}

  public record IsNull(String column) implements Condition {}

  /** Whether a column equals any of some values, or is less or greater than the one value. */
  public record Comparison(String column, Operator operator, List<Literal> values)
      implements Condition {}

  public enum Operator {
    IN,
    LESS,
    GREATER
  }

  /** A number, or text that was in quotes. */
  public record Literal(String text, boolean isQuoted) implements Serializable {}

  /** Throws an {@link IllegalArgumentException} with a message for users. */
  public static Where parse(String text) {
    return new WhereParser(text).parse();
  }
}
