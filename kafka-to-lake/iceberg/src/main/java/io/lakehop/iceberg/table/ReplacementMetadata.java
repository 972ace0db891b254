package io.lakehop.iceberg.table;

import io.lakehop.model.config.TableOptions;
import io.lakehop.model.config.UpkeepOptions;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;

/** Builds a table's metadata for a rebuild: no rows and a new layout, but the same history. */
public final class ReplacementMetadata {
  private static final String TAG = "before-rebuild-";
  private static final int MOST_TAGS = 10;

  private ReplacementMetadata() {}

  public static TableMetadata of(
      TableMetadata table, TableLayout layout, Map<String, String> properties) {
    List<Types.NestedField> kept = new ArrayList<>(table.schema().columns());
    kept.removeIf(field -> !keepsId(table, field, layout.schema()));
    table.specs().forEach(spec -> bindOldNames(spec, layout.schema(), kept));
    TableMetadata base =
        kept.equals(table.schema().columns())
            ? table
            : TableMetadata.buildFrom(table)
                .setDefaultPartitionSpec(PartitionSpec.unpartitioned())
                .setDefaultSortOrder(SortOrder.unsorted())
                .setCurrentSchema(new Schema(kept), table.lastColumnId())
                .build();
    return base.buildReplacement(
        layout.schema(), layout.spec(), layout.order(), base.location(), properties);
  }

  /**
   * A column named like a partition field of an old spec gets the id of that field's source column.
   * With any other id, Iceberg 1.9, which Trino 476 uses, can't read the table's metadata.
   */
  private static void bindOldNames(PartitionSpec spec, Schema next, List<Types.NestedField> kept) {
    for (PartitionField old : spec.fields()) {
      Types.NestedField column = next.asStruct().field(old.name());
      if (column != null
          && old.transform().isIdentity()
          && kept.stream()
              .noneMatch(
                  field -> field.fieldId() == old.sourceId() && field.name().equals(old.name()))) {
        kept.removeIf(
            field -> field.fieldId() == old.sourceId() || field.name().equals(old.name()));
        kept.add(Types.NestedField.optional(old.sourceId(), old.name(), column.type()));
      }
    }
  }

  /**
   * A column keeps the field id of its name, unless Iceberg forbids the change of type. Old
   * partition specs override that rule, since Iceberg refuses a table in which a partition field
   * has the name of a column that is not its source.
   */
  private static boolean keepsId(TableMetadata table, Types.NestedField field, Schema next) {
    Set<String> partitionNames =
        table.specs().stream()
            .flatMap(spec -> spec.getFieldsBySourceId(field.fieldId()).stream())
            .map(partition -> partition.name())
            .collect(Collectors.toSet());
    if (partitionNames.stream()
        .anyMatch(name -> !name.equals(field.name()) && next.asStruct().field(name) != null)) {
      return false;
    }
    Types.NestedField successor = next.asStruct().field(field.name());
    return successor == null
        || partitionNames.contains(field.name())
        || successor.type().equals(field.type())
        || TableLayout.holds(successor.type(), field.type(), false);
  }

  /**
   * The table's metadata with the build's layout, and its last snapshot tagged. Of the build's
   * properties, only Lakehop's own and the configured ones are carried over.
   */
  static TableMetadata by(TableMetadata table, TableMetadata build, TableOptions options) {
    TableMetadata.Builder next =
        TableMetadata.buildFrom(table)
            .upgradeFormatVersion(Math.max(table.formatVersion(), build.formatVersion()));
    tag(table, next, options.upkeep());
    // A REST catalog checks the head of a branch that is set, but not of one that is only removed.
    next.setRef(
        Rebuild.BRANCH,
        SnapshotRef.builderFrom(table.ref(Rebuild.BRANCH)).minSnapshotsToKeep(1).build());
    next.removeRef(Rebuild.BRANCH)
        .removeRef(SnapshotRef.MAIN_BRANCH)
        .setCurrentSchema(build.schema(), Math.max(table.lastColumnId(), build.lastColumnId()));
    build.specs().stream()
        .filter(spec -> table.spec(spec.specId()) == null)
        .sorted(Comparator.comparingInt(PartitionSpec::specId))
        .forEach(next::addPartitionSpec);
    Map<String, String> properties = new HashMap<>(build.properties());
    properties
        .keySet()
        .removeIf(
            key ->
                !key.startsWith("lakehop.")
                    && !key.equals(TableComments.TABLE)
                    && !options.icebergProperties().containsKey(key));
    TableMetadata result =
        next.setDefaultPartitionSpec(build.spec())
            .setDefaultSortOrder(build.sortOrder())
            .setProperties(properties)
            .build();
    if (result.defaultSpecId() != build.defaultSpecId()) {
      throw new TableProblem(
          ProblemCode.UNFIT_LAKE_TABLE,
          "Its partitioning was changed during its rebuild. Drop its branch %s, and restart."
              .formatted(Rebuild.BRANCH));
    }
    return result;
  }

  /**
   * Tags the replaced snapshot. A tag keeps its files, so only the last few tags stay, and none for
   * longer than deleted values may. Iceberg counts a tag's age from its snapshot's creation.
   */
  private static void tag(TableMetadata table, TableMetadata.Builder next, UpkeepOptions upkeep) {
    Snapshot last = table.currentSnapshot();
    // Without upkeep nothing would expire the tag, and a tag can stop a maintenance service.
    if (last == null || !upkeep.isOn()) {
      return;
    }
    long age =
        Math.max(0, System.currentTimeMillis() - last.timestampMillis())
            + upkeep.longestHistory().toMillis();
    next.setRef(
        TAG + last.sequenceNumber(),
        SnapshotRef.tagBuilder(last.snapshotId()).maxRefAgeMs(age).build());
    table.refs().keySet().stream()
        .filter(
            name -> name.matches(TAG + "\\d{1,18}") && !name.equals(TAG + last.sequenceNumber()))
        .sorted(Comparator.comparingLong(name -> -Long.parseLong(name.substring(TAG.length()))))
        .skip(MOST_TAGS - 1)
        .forEach(next::removeRef);
  }
}
