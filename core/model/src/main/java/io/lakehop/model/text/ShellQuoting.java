package io.lakehop.model.text;

/** Quotes users' text in the commands that messages suggest. */
public final class ShellQuoting {
  private ShellQuoting() {}

  public static String word(String text) {
    return text.matches("[\\w.:/-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
