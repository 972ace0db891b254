package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableTraits;
import io.lakehop.mysql.encode.EncodedFilter;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.schema.TableDefinition;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Every schema version of a table that was sent, and the traits of the last version. */
public final class SchemaHistory {
  private final List<TableSchema> versions;
  private @Nullable TableTraits traits;
  private @Nullable EncodedFilter filter;

  public SchemaHistory(List<TableSchema> oldestFirst, @Nullable TableTraits traits) {
    this.versions = new CopyOnWriteArrayList<>(oldestFirst);
    this.traits = traits;
  }

  @Nullable TableSchema last() {
    return versions.isEmpty() ? null : versions.get(versions.size() - 1);
  }

  /** Any thread may call this. */
  TableSchema version(int number) {
    return versions.stream().filter(each -> each.version() == number).findFirst().orElseThrow();
  }

  public @Nullable TableDefinition definition() {
    return traits == null ? null : new TableDefinition(requireNonNull(last()), traits);
  }

  /** Keeps the rows that the last version's {@code where} lets through. */
  EncodedFilter filter() {
    if (filter == null) {
      TableDefinition last = definition();
      filter = last == null ? EncodedFilter.ALL : new EncodedFilter(last.filter());
    }
    return filter;
  }

  boolean keyIsUnique() {
    return traits != null && traits.keyIsUnique();
  }

  /** The storage engine, or empty text if it is not known. */
  public String engine() {
    return traits == null ? "" : traits.engine();
  }

  /**
   * Takes new traits for the last version, or the next version. It is true for the next version.
   */
  boolean add(TableDefinition definition) {
    traits = definition.traits();
    filter = null;
    return !definition.schema().equals(last()) && versions.add(definition.schema());
  }

  /**
   * Numbers a definition as the next version, or as the last version if the two are the same.
   *
   * @param formerName gives the name that a column had in the last version, or null if it is new
   */
  public TableDefinition versioned(
      TableDefinition now, Function<String, @Nullable String> formerName) {
    TableSchema last = last();
    TableSchema next = now.schema().after(versions, formerName);
    boolean same =
        last != null
            && DefinitionComparison.areSame(last, next)
            && Column.ids(last.columns()).equals(Column.ids(next.columns()));
    return new TableDefinition(same ? requireNonNull(last) : next, now.traits());
  }

  /** The earliest version since which a row's key has had the same bytes as now. */
  int firstVersionOfKey() {
    int first = versions.size() - 1;
    while (first > 0
        && DefinitionComparison.haveSameKeyBytes(versions.get(first - 1), versions.get(first))) {
      first--;
    }
    return versions.get(first).version();
  }

  /**
   * Whether a reader that goes by names would get a column of the next version wrong in earlier
   * rows.
   */
  public boolean isMisnamedUnder(TableSchema next) {
    TableSchema last = requireNonNull(last());
    return next.columns().stream()
        .filter(column -> !hasName(last, column, true))
        .anyMatch(
            column ->
                last.column(column.id()).isPresent()
                    || versions.stream().anyMatch(version -> hasName(version, column, false)));
  }

  private static boolean hasName(TableSchema version, Column column, boolean isSameColumn) {
    return version
        .column(column.name())
        .filter(
            found ->
                found.name().equals(column.name()) && (found.id() == column.id()) == isSameColumn)
        .isPresent();
  }
}
