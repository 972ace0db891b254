package io.lakehop.model.state;

import io.lakehop.model.schema.TableName;
import java.util.List;

/**
 * The names that excluded or masked columns got through renames in MySQL. Hop 1 never sends a
 * column of such a name unmasked, unless the config allows it.
 *
 * @param table in lower case, as are the columns; the table need not be mirrored
 */
public record RenamedColumns(TableName table, List<String> columns) implements ControlRecord {}
