package io.lakehop.contract.wire;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.io.Serializable;
import java.util.Comparator;

/** A MySQL table. */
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

  /** The command that reads this table again, ready to paste into a shell. */
  public String resyncCommand() {
    String name = toString();
    String argument = name.matches("[\\w.-]+") ? name : "'" + name.replace("'", "'\\''") + "'";
    return "`lakehop resync --table " + argument + "`";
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
