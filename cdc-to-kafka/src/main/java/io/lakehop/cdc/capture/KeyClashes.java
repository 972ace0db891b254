package io.lakehop.cdc.capture;

import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.TableName;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Watches tables whose key comes from the config. MySQL does not keep such a key unique, so within
 * a transaction two rows can share it for a moment, as in {@code UPDATE t SET k = k + 1}. Deleting
 * the key for one of them then deletes the other from the topic.
 */
final class KeyClashes {
  private static final int MOST_KEYS = 100_000;

  private final Set<Taken> taken = new HashSet<>();
  private @Nullable BinlogPosition transaction;

  private record Taken(TableName table, ByteBuffer key) {}

  /** A row was inserted with a key, or moved to it. */
  void taken(TableName table, byte[] key, BinlogPosition inTransaction) {
    if (!inTransaction.equals(transaction)) {
      taken.clear();
      transaction = inTransaction;
    }
    if (taken.size() < MOST_KEYS) {
      taken.add(new Taken(table, ByteBuffer.wrap(key)));
    }
  }

  /** Whether another row may hold a key that a row now gives up. */
  boolean mayBeShared(TableName table, byte[] key, BinlogPosition inTransaction) {
    return inTransaction.equals(transaction)
        && (taken.size() == MOST_KEYS || taken.contains(new Taken(table, ByteBuffer.wrap(key))));
  }
}
