package io.lakehop.iceberg.catalog;

import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.ExistingTable;
import io.lakehop.iceberg.table.LakeProperties;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.SchemaEvolution;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.config.PartitionField;
import io.lakehop.model.error.TableProblem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.jspecify.annotations.Nullable;

/**
 * The result of a read-only look at a table's destination.
 *
 * @param own the table or ledger, if Lakehop has written it
 * @param givenPartitioning the partitioning of a user's Iceberg table that is not taken over yet
 * @param notes what the next start will do to the table that users may not expect
 */
public record TableInspection(
    @Nullable Table own, @Nullable List<PartitionField> givenPartitioning, List<String> notes) {
  private static final int OLDEST_FORMAT = 2;
  private static final int NEWEST_FORMAT = 3;

  /** Throws a {@link TableProblem} if this pipeline may not write to the destination. */
  public static TableInspection of(Lake lake, Destination wanted) {
    List<String> notes = new ArrayList<>();
    if (lake.warehouse(wanted.place().store()).takeover(wanted).isPresent()) {
      notes.add(
          "It will take over the %s table %s."
              .formatted(wanted.place().store().title(), wanted.place()));
    }
    Table table = findWritable(lake, wanted);
    if (table != null && Ownership.isOurs(wanted, table.properties())) {
      repartitioning(table, wanted).ifPresent(notes::add);
    }
    if (table == null || wanted.place().isHive()) {
      return new TableInspection(table, null, notes);
    }
    if (!Ownership.isOurs(wanted, table.properties())) {
      notes.add(
          "It will take over the Iceberg table %s%s."
              .formatted(
                  wanted.place(),
                  table.currentSnapshot() == null || wanted.isAppendOnly()
                      ? ""
                      : ", tag its snapshot and replace its rows"));
    }
    if (format(wanted, table) > TableUtil.formatVersion(table)) {
      notes.add(
          "It will upgrade %s from Iceberg format %d to %d."
              .formatted(wanted.place(), TableUtil.formatVersion(table), format(wanted, table)));
    }
    return Ownership.isUnclaimed(table.properties())
        ? new TableInspection(null, TableLayout.partitioningOf(table), notes)
        : new TableInspection(table, null, notes);
  }

  private static Optional<String> repartitioning(Table table, Destination wanted) {
    String before = table.properties().get(LakeProperties.PARTITION_BY);
    if (SchemaEvolution.keepsPartitioning(table, wanted)
        || (wanted.place().isHive() && wanted.isAppendOnly())) {
      return Optional.empty();
    }
    String change =
        "Its partitioning in %s goes from %s to %s. "
            .formatted(wanted.place().store().title(), before, wanted.partitionBy())
            .replace(" in Z", " in UTC");
    if (wanted.place().isHive()) {
      return Optional.of(
          change + "The table is built again from Kafka, and readers keep the old one until then.");
    }
    return Optional.of(
        change
            + "That holds for rows written from now on"
            + (wanted.isAppendOnly()
                ? "."
                : "; "
                    + wanted.schema().table().command("replay", "--from earliest")
                    + " rewrites the others."));
  }

  /** The table as its writers see it, or null if there is none. */
  static @Nullable Table findWritable(Lake lake, Destination wanted) {
    LakeTableId place = wanted.place();
    Table table = lake.findForWriting(place).orElse(null);
    if (table != null) {
      Ownership.checkNotAnothers(wanted, table.properties());
      format(wanted, table);
      String mode = table.properties().get(LakeProperties.MODE);
      if (Ownership.isUnclaimed(table.properties())) {
        new ExistingTable(table, wanted).checkClaim();
      } else if (!Ownership.isOurs(wanted, table.properties())
          && wanted.isAppendOnly()
          && !wanted.mode().key().equals(mode)) {
        throw Ownership.refusal(
            wanted,
            "is a %s of %s, which a %s can't add to"
                .formatted(mode, table.properties().get(Ownership.OWNER), wanted.mode().key()),
            "");
      }
    } else {
      lake.warehouse(place.store()).checkVacant(place);
    }
    return table;
  }

  /** The format version that a table should have. Iceberg can upgrade it but not downgrade it. */
  static int format(Destination wanted, @Nullable Table table) {
    int actual = table == null ? OLDEST_FORMAT : TableUtil.formatVersion(table);
    String asked =
        wanted.place().isHive()
            ? null
            : wanted.options().icebergProperties().get(TableProperties.FORMAT_VERSION);
    if (actual > NEWEST_FORMAT) {
      throw Ownership.refusal(
          wanted,
          "is in Iceberg format %d, and Lakehop writes up to %d".formatted(actual, NEWEST_FORMAT),
          "");
    }
    if (asked != null && Integer.parseInt(asked) < actual) {
      throw Ownership.refusal(
          wanted,
          "is in Iceberg format %d, which can't go back to %s".formatted(actual, asked),
          "remove its format-version, or ");
    }
    return asked == null ? Math.max(OLDEST_FORMAT, actual) : Integer.parseInt(asked);
  }
}
