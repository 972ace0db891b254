package io.lakehop.iceberg.table;

import io.lakehop.model.config.PartitionField;
import io.lakehop.model.error.TableProblem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** An Iceberg table that users made. It keeps its columns and partitioning while they fit. */
public record ExistingTable(Table table, Destination wanted) {
  /** Throws a {@link TableProblem} if this pipeline may not take the table over. */
  public void checkClaim() {
    if (table.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
      throw Ownership.refusal(
          wanted, "uses Iceberg's encryption, which Lakehop does not write", "");
    }
    if (hasRows()) {
      Ownership.checkAdopted(wanted, "was not created by Lakehop, and has rows");
    }
    Optional<String> misfit = misfit().map(text -> "does not fit: " + text);
    if (misfit.isPresent() && wanted.isAppendOnly() && hasRows()) {
      throw Ownership.refusal(wanted, misfit.get(), "alter it, or ");
    }
    misfit.ifPresent(text -> Ownership.checkAdopted(wanted, text));
  }

  public boolean hasRows() {
    return rows(1) > 0;
  }

  /** The row count from the snapshot's summary, or if that is inexact, by reading up to a limit. */
  public long rows(long limit) {
    Snapshot current = table.currentSnapshot();
    Map<String, String> summary =
        current == null
            ? Map.of("total-records", "0")
            : Objects.requireNonNullElse(current.summary(), Map.of());
    if (summary.containsKey("total-records")
        && summary.getOrDefault("total-delete-files", "0").equals("0")) {
      return Long.parseLong(summary.get("total-records"));
    }
    try (CloseableIterable<?> rows =
        IcebergGenerics.read(table)
            .select(table.schema().columns().get(0).name())
            .reuseContainers()
            .build()) {
      return StreamSupport.stream(rows.spliterator(), false).limit(limit).count();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Why the columns can't take the rows. An append-only table may gain missing columns. */
  Optional<String> misfit() {
    Schema ours = TableLayout.of(wanted).schema();
    Schema theirs = table.schema();
    for (Types.NestedField field : ours.columns()) {
      Types.NestedField found = theirs.asStruct().caseInsensitiveField(field.name());
      if (found == null && !wanted.isAppendOnly()) {
        return Optional.of("it has no column %s, of type %s".formatted(field.name(), field.type()));
      }
      if (found != null && !TableLayout.holds(found.type(), field.type(), field.isRequired())) {
        return Optional.of(
            "its column %s has type %s, and needs %s"
                .formatted(found.name(), found.type(), field.type()));
      }
    }
    return theirs.identifierFieldNames().stream()
        .filter(name -> !isKey(ours, name))
        .findFirst()
        .map(name -> "its identifier field " + name + " is not in the key");
  }

  private static boolean isKey(Schema ours, String column) {
    Types.NestedField field = ours.asStruct().caseInsensitiveField(column);
    return field != null && field.isRequired();
  }

  /** The required columns to make optional: any non-key value may be NULL, such as a zero date. */
  public List<String> columnsToRelax() {
    Schema ours = TableLayout.of(wanted).schema();
    return table.schema().columns().stream()
        .filter(field -> field.isRequired() && !isKey(ours, field.name()))
        .map(Types.NestedField::name)
        .toList();
  }

  /** The layout for a fresh start. With {@code repartition}, the config's partitioning wins. */
  public TableLayout layout(boolean repartition) {
    if (repartition) {
      return TableLayout.of(wanted);
    }
    if (misfit().isPresent()) {
      List<PartitionField> kept =
          TableLayout.partitioningOf(table).stream().filter(this::stillApplies).toList();
      return TableLayout.of(wanted.partitionedBy(kept));
    }
    List<String> relaxed = columnsToRelax();
    Schema schema =
        new Schema(
            table.schema().columns().stream()
                .map(field -> relaxed.contains(field.name()) ? field.asOptional() : field)
                .toList(),
            table.schema().identifierFieldIds());
    return new TableLayout(schema, table.spec(), table.sortOrder());
  }

  private boolean stillApplies(PartitionField field) {
    try {
      TableLayout.of(wanted.partitionedBy(List.of(field)));
      return true;
    } catch (TableProblem gone) {
      return false;
    }
  }
}
