package io.lakehop.model.state;

import io.lakehop.model.schema.TableName;

/**
 * Asks hop 1 to read a table again. It is taken up when the table's state carries the same id.
 *
 * @param rebuild whether to start a new generation, which takes hop 2 past whatever it is stuck on
 */
public record ResyncRequest(TableName table, String id, boolean rebuild) implements ControlRecord {}
