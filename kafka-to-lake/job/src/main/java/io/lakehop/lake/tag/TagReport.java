package io.lakehop.lake.tag;

import io.lakehop.model.text.Output;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code lakehop tag} has done.
 *
 * @param ok whether every Iceberg table of a MySQL table has the tag
 * @param sourceTime MySQL's clock at the cut
 * @param expiresAt when the tag lapses, unless a table's upkeep must erase deleted values sooner
 */
public record TagReport(
    boolean ok,
    String tag,
    String sourceTime,
    String sourcePosition,
    String expiresAt,
    List<Table> tables,
    List<String> notes) {

  /** One Iceberg table, with either the snapshot that has the tag or the reason why none has. */
  public record Table(
      String table,
      @Nullable String lakeTable,
      @Nullable Long snapshotId,
      @Nullable String problem) {}

  public String text() {
    long tagged = tables.stream().filter(table -> table.problem == null).count();
    StringBuilder text = new StringBuilder();
    if (tagged > 0) {
      text.append(
          "Tagged %s as %s, at %s in MySQL (%s). The tag expires at %s.\n"
              .formatted(
                  Output.count(tagged, "table"), tag, sourceTime, sourcePosition, expiresAt));
    }
    for (Table table : tables) {
      if (table.problem != null) {
        String name = table.lakeTable == null ? table.table : table.lakeTable;
        text.append(Output.printable(name + " has no tag. " + table.problem)).append('\n');
      }
    }
    notes.forEach(note -> text.append(Output.printable(note)).append('\n'));
    return text.toString();
  }
}
