package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableTraits;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.schema.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Every version of a table that was sent, and the traits of the last. */
final class SchemaHistory {
  private final List<TableSchema> versions;
  private @Nullable TableTraits traits;

  SchemaHistory(List<TableSchema> oldestFirst, @Nullable TableTraits traits) {
    this.versions = new ArrayList<>(oldestFirst);
    this.traits = traits;
  }

  @Nullable TableSchema last() {
    return versions.isEmpty() ? null : versions.get(versions.size() - 1);
  }

  @Nullable TableDefinition definition() {
    return traits == null ? null : new TableDefinition(requireNonNull(last()), traits);
  }

  boolean keyIsUnique() {
    return traits != null && traits.keyIsUnique();
  }

  /** Empty if it is not known. */
  String engine() {
    return traits == null ? "" : traits.engine();
  }

  /** Takes the last version with other traits, or the one after it. It is true for the latter. */
  boolean add(TableDefinition definition) {
    traits = definition.traits();
    return !definition.schema().equals(last()) && versions.add(definition.schema());
  }

  /**
   * A definition as the next version, or as the last if that differs in nothing.
   *
   * @param formerName gives the name that a column had in the last, or null if it is new
   */
  TableDefinition versioned(TableDefinition now, Function<String, @Nullable String> formerName) {
    TableSchema last = last();
    TableSchema next = DefinitionComparison.succeeding(versions, now.schema(), formerName);
    boolean same =
        last != null
            && DefinitionComparison.areSame(last, next)
            && Column.ids(last.columns()).equals(Column.ids(next.columns()));
    return new TableDefinition(same ? requireNonNull(last) : next, now.traits());
  }

  /** The first of the versions, up to the last, that spell a key as that one does. */
  int firstVersionOfKey() {
    int first = versions.size() - 1;
    while (first > 0
        && DefinitionComparison.spellKeysAlike(versions.get(first - 1), versions.get(first))) {
      first--;
    }
    return versions.get(first).version();
  }

  /** Whether the next version gives a column a name that another has had. */
  boolean hasANameReusedBy(TableSchema next) {
    return next.columns().stream()
        .filter(column -> !hasName(requireNonNull(last()), column, true))
        .anyMatch(column -> versions.stream().anyMatch(version -> hasName(version, column, false)));
  }

  private static boolean hasName(TableSchema version, Column column, boolean forIt) {
    return version
        .column(column.name())
        .filter(found -> (found.id() == column.id()) == forIt)
        .isPresent();
  }
}
