package io.lakehop.model.state;

import io.lakehop.model.schema.TableName;

/**
 * Asks hop 1 for a new snapshot of a table. Hop 1 accepts by storing the id in the table's state.
 *
 * @param rebuild whether to start a new generation, which takes hop 2 past any record that blocks
 *     it
 */
public record ResyncRequest(TableName table, String id, boolean rebuild) implements ControlRecord {}
