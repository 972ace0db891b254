package io.lakehop.mysql.schema;

import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableTraits;

/** A table's schema, with the traits that hop 1 needs to follow DDL on it. */
public record TableDefinition(TableSchema schema, TableTraits traits) {
  public boolean hasUniqueKey() {
    return traits.keyIsUnique() && !schema.key().isEmpty();
  }
}
