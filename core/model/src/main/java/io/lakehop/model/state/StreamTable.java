package io.lakehop.model.state;

import io.lakehop.model.config.StreamSource;
import io.lakehop.model.error.Problem;
import io.lakehop.model.schema.TableName;
import org.jspecify.annotations.Nullable;

/**
 * A lake table that an entry under {@code streams} was found to have.
 *
 * @param entry that entry's identity
 * @param problem why it is not clear which records are the table's
 */
public record StreamTable(
    TableName table, String entry, StreamSource source, @Nullable Problem problem)
    implements ControlRecord {}
