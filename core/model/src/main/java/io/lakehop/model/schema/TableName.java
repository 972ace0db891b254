package io.lakehop.model.schema;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.lakehop.model.text.ShellQuoting;
import java.io.Serializable;
import java.util.Comparator;

/** The name of a MySQL table, a stream or a derived table. */
public record TableName(String database, String table)
    implements Comparable<TableName>, Serializable {
  private static final Comparator<TableName> ORDER =
      Comparator.comparing(TableName::database).thenComparing(TableName::table);

  /** Quotes any name for MySQL. */
  public static String quote(String identifier) {
    return "`" + identifier.replace("`", "``") + "`";
  }

  @JsonIgnore
  public String quoted() {
    return quote(database) + "." + quote(table);
  }

  /** The quoted command that takes a new snapshot of this table, for a message. */
  public String resyncCommand() {
    return command("resync", "");
  }

  /** A {@link #commandLine} in backticks, for a message. */
  public String command(String verb, String options) {
    return "`" + commandLine(verb, options) + "`";
  }

  /** A command on this table, ready to paste into a shell. */
  public String commandLine(String verb, String options) {
    return ("lakehop " + verb + " --table " + ShellQuoting.word(toString()) + " " + options)
        .strip();
  }

  @Override
  public int compareTo(TableName other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return database + "." + table;
  }
}
