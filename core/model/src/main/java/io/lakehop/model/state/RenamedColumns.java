package io.lakehop.model.state;

import io.lakehop.model.schema.TableName;
import java.util.List;

/**
 * The names that excluded or masked columns got by renames in MySQL. Hop 1 sends no column of such
 * a name as it is, unless the config allows that.
 *
 * @param table in lower case, as are the columns; it need not be mirrored
 */
public record RenamedColumns(TableName table, List<String> columns) implements ControlRecord {}
