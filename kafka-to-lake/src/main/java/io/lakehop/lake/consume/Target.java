package io.lakehop.lake.consume;

import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableSchema;
import java.io.Serializable;

/** One generation of a table: its schema, and the records that make it up. */
public record Target(TableSchema schema, Feed feed) implements Serializable {

  public TableName table() {
    return schema.table();
  }

  public boolean isSameGeneration(Target other) {
    return feed.generation().equals(other.feed.generation());
  }
}
