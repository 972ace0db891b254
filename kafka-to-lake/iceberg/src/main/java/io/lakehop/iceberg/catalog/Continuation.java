package io.lakehop.iceberg.catalog;

import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.iceberg.table.LakeProperties;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.SchemaEvolution;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.table.TableFiles;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.config.ChangeTracking;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Input;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Mode;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/** What must happen to a table of Lakehop's before it can take an input. */
enum Continuation {
  /** The input continues from the table's rows. */
  GOES_ON,
  /** The table keeps past rows, so it gets a {@link Restatement}. */
  RESTATED,
  /** The table starts again with no rows. */
  EMPTIED;

  /**
   * Throws a {@link TableProblem} if emptying would lose the only copy, or the columns don't fit.
   *
   * @param startsOver whether the input must be read from its start in any case
   */
  static Continuation of(Table table, Destination wanted, Input input, boolean startsOver) {
    boolean staysInPlace =
        wanted.keeps() != Keeps.NOTHING
            && Keeps.of(table) == wanted.keeps()
            && Ownership.isOurs(wanted, table.properties())
            && table.currentSnapshot() != null
            && (StoredOffsets.lastWithOffsets(table).isPresent()
                || StoredOffsets.read(table, input).isPresent());
    String obstacle = obstacleInKind(table, wanted);
    String gap = obstacle == null ? obstacleInRows(table, wanted, input) : null;
    if (obstacle == null) {
      obstacle = gap == null || staysInPlace ? obstacleInLayout(table, wanted) : gap;
    }
    if (obstacle == null && startsOver && wanted.mode() == Mode.STREAM_MIRROR) {
      obstacle = "is further behind than Kafka keeps its topic's deletes";
    }
    if (obstacle != null) {
      if (!isAllInTopic(table, wanted, input)) {
        checkMayEmpty(
            table,
            wanted,
            mirrorsSameStream(table, wanted, input)
                ? obstacle
                    + ", and Kafka has expired or compacted some records that it would be built again from"
                : obstacle);
      }
      return EMPTIED;
    }
    return gap == null && !startsOver ? GOES_ON : staysInPlace ? RESTATED : EMPTIED;
  }

  /**
   * Whether a stream's mirror can be built again, since no record that it was made from has
   * expired.
   */
  private static boolean isAllInTopic(Table table, Destination wanted, Input input) {
    return mirrorsSameStream(table, wanted, input)
        && !wanted.options().icebergProperties().containsKey(LakeProperties.MAY_OUTLAST_TOPIC)
        && Offsets.between(StoredOffsets.first(Rebuild.shown(table)), input.firstOffsets()) == 0;
  }

  private static boolean mirrorsSameStream(Table table, Destination wanted, Input input) {
    return wanted.mode() == Mode.STREAM_MIRROR
        && TableProvisioner.isInModeOf(wanted, table)
        && StoredOffsets.isOfGeneration(table, input);
  }

  static @Nullable String obstacleInKind(Table table, Destination wanted) {
    if (!TableProvisioner.isInModeOf(wanted, table)) {
      return "was written as a " + table.properties().get(LakeProperties.MODE);
    }
    return Keeps.of(table) == Keeps.NOTHING || Keeps.of(table) == wanted.keeps()
        ? null
        : "keeps rows that the config no longer asks for (if by mistake, put that option back)";
  }

  private static @Nullable String obstacleInRows(Table table, Destination wanted, Input input) {
    if (!StoredOffsets.isOfGeneration(table, input)) {
      return "holds offsets of another topic than %s, or the topic was created again"
          .formatted(input.inputName());
    }
    if (StoredOffsets.read(table, input).isEmpty()) {
      return "was rolled back past all of Lakehop's commits";
    }
    if (HiddenColumns.mayHaveLostValues(table)) {
      return "was rewritten without its hidden columns";
    }
    return wanted.hasChangeColumns() && !Keeps.hasChangeColumns(table)
        ? "has no change columns"
        : null;
  }

  private static @Nullable String obstacleInLayout(Table table, Destination wanted) {
    String partitioning = table.properties().get(LakeProperties.PARTITION_BY);
    if (wanted.place().isHive() && !wanted.partitionBy().equals(partitioning)) {
      return "is partitioned by %s, which Hive can't change".formatted(partitioning);
    }
    SchemaEvolution evolution = SchemaEvolution.of(table, wanted).orElse(null);
    if (evolution == null) {
      TableLayout.missingFields(HiddenColumns.written(table), wanted);
      return null;
    }
    if (wanted.mode() == Mode.STREAM_MIRROR
        && !evolution.from().key().equals(evolution.to().key())) {
      return "has the key " + evolution.from().key();
    }
    return wanted.keeps() == Keeps.NOTHING || evolution.keepsKey(table)
        ? evolution.obstacle(table, wanted).orElse(null)
        : "has rows that don't fit the table's new key, or the key's new type or mask";
  }

  static void checkMayEmpty(Table table, Destination wanted, String obstacle) {
    if (table.currentSnapshot() == null) {
      return;
    }
    String mode = table.properties().get(LakeProperties.MODE);
    Keeps keeps = Keeps.of(table);
    boolean losesRows =
        switch (keeps) {
          case NOTHING ->
              (wanted.schema().table().isMerged()
                      && wanted
                          .options()
                          .icebergProperties()
                          .containsKey(LakeProperties.MAY_OUTLAST_TOPIC))
                  || Stream.of(Mode.values())
                      .filter(Mode::isRebuildable)
                      .noneMatch(keyed -> keyed.key().equals(mode));
          case VERSIONS -> true;
          case DELETED_ROWS ->
              wanted.options().tracking().deletes() != ChangeTracking.Deletes.REMOVE
                  && TableFiles.hasRow(
                      table, AddedColumns.DELETED_AT, Expressions.notNull(AddedColumns.DELETED_AT));
        };
    if (losesRows) {
      throw new TableProblem(
          ProblemCode.UNFIT_LAKE_TABLE,
          "Lake table %s %s. Its %s may be the only copy, so Lakehop leaves it. Give the table another `name` in the config, or %selse %s, and restart: it is then built from what Kafka has."
              .formatted(
                  wanted.place(),
                  obstacle,
                  keeps == Keeps.DELETED_ROWS ? "deleted rows" : "rows",
                  keeps == Keeps.DELETED_ROWS ? "set `deletes: remove` to give those up, or " : "",
                  wanted.place().howToDrop()));
    }
  }
}
