package io.lakehop.model.schema;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.lakehop.model.text.ShellQuoting;
import java.io.Serializable;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The name of a MySQL table, a stream, a derived table or a merged table.
 *
 * @param server the table's entry in {@code mysql.servers}. Hop 1 reads each server on its own, and
 *     so leaves this null
 */
public record TableName(
    String database,
    String table,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String server)
    implements Comparable<TableName>, Serializable {
  private static final Comparator<TableName> ORDER =
      Comparator.comparing(TableName::database)
          .thenComparing(TableName::table)
          .thenComparing(name -> Objects.toString(name.server, ""));

  /** In place of a server, this tells a merged table from a shard of the same name. */
  private static final String MERGED = "*";

  public TableName(String database, String table) {
    this(database, table, null);
  }

  public TableName on(@Nullable String otherServer) {
    return new TableName(database, table, otherServer);
  }

  public TableName asMerged() {
    return on(MERGED);
  }

  @JsonIgnore
  public boolean isMerged() {
    return MERGED.equals(server);
  }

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
    return commandLine(toString(), verb, options);
  }

  public static String commandLine(String table, String verb, String options) {
    return ("lakehop " + verb + " --table " + ShellQuoting.word(table) + " " + options).strip();
  }

  @Override
  public int compareTo(TableName other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return (server == null || isMerged() ? "" : server + ":") + database + "." + table;
  }
}
