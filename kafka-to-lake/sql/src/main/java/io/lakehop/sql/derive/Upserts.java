package io.lakehop.sql.derive;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch of changes to a derived table, on its way to the writer. No key appears twice. */
record Upserts(List<Upsert> changes) implements Serializable {
  /** A key and its row as JSON. A null row deletes the key. */
  record Upsert(byte[] key, byte @Nullable [] row) implements Serializable {}
}
