package io.lakehop.model.state;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;

/**
 * Says that a retired table's topic was deleted. From then on the table counts as unknown, and hop
 * 1 deletes its control records. It is void if the table has come back meanwhile.
 *
 * @param since where the table was last defined, which tells it from a later one of its name
 */
public record Removal(TableName table, BinlogPosition since) implements ControlRecord {
  public boolean covers(TableState state) {
    return state.phase() == TableState.Phase.RETIRED && state.since().equals(since);
  }
}
