package io.lakehop.mysql.schema;

import io.lakehop.model.config.RowFilter;
import io.lakehop.model.config.Where;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableTraits;
import org.jspecify.annotations.Nullable;

/** A table's schema, with the traits that hop 1 needs to follow DDL on it. */
public record TableDefinition(TableSchema schema, TableTraits traits) {
  public boolean hasUniqueKey() {
    return traits.keyIsUnique() && !schema.key().isEmpty();
  }

  /** Null if all rows are sent. Throws a {@link TableProblem} if its {@code where} does not fit. */
  public @Nullable RowFilter filter() {
    return traits.where() == null ? null : new RowFilter(Where.parse(traits.where()), schema);
  }
}
