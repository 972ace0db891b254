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

/** A table's metadata once its rows are gone and it is laid out anew. Its history stays. */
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
   * A column that is named as an old spec's partition field gets the id of that field's source.
   * With any other, Iceberg 1.9, which Trino 476 has, can't read the table's metadata.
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
   * A column keeps its field id by name, unless its type changes in a way that Iceberg forbids for
   * one field. Old partition specs come first, though: Iceberg refuses a table in which a partition
   * field has the name of a column that is not its source.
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
   * The table as a build is laid out, with its last snapshot tagged. Of the properties, it takes
   * ours and those that the config sets.
   */
  static TableMetadata by(TableMetadata table, TableMetadata build, TableOptions options) {
    TableMetadata.Builder next =
        TableMetadata.buildFrom(table)
            .upgradeFormatVersion(Math.max(table.formatVersion(), build.formatVersion()));
    tag(table, next, options.upkeep());
    // A REST catalog checks the head of a branch that is set, and not of one that is only removed.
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
            key -> !key.startsWith("lakehop.") && !options.icebergProperties().containsKey(key));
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
   * A tag keeps its files, so a table that is truncated every hour keeps only its last ones, and
   * none for longer than deleted values may stay. Iceberg counts a tag's age from its snapshot.
   */
  private static void tag(TableMetadata table, TableMetadata.Builder next, UpkeepOptions upkeep) {
    Snapshot last = table.currentSnapshot();
    // Nothing of ours would end the tag, and a service that maintains tables may stop at one.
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
