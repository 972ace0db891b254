package io.lakehop.mysql.schema;

import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableTraits;

/** All that hop 1 knows of how a table is defined. */
public record TableDefinition(TableSchema schema, TableTraits traits) {}
