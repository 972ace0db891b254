package io.lakehop.model.config;

import io.lakehop.model.schema.TableName;
import java.io.Serializable;
import java.util.List;

/**
 * An entry under {@code derived}: the query whose result is kept, and the columns that tell its
 * rows apart.
 */
public record DerivedConfig(TableName table, String sql, List<String> key, TableOptions options)
    implements Serializable {}
