package io.lakehop.contract.error;

/** Quotes users' text in the commands that messages suggest. */
public final class Shell {
  private Shell() {}

  public static String word(String text) {
    return text.matches("[\\w.:/-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
