package io.lakehop.contract.wire;

/** Asks hop 1 to read a table again. It is done when the table's state carries the same id. */
public record ResyncRequest(TableName table, String id) implements ControlRecord {}
