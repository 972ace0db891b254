package io.lakehop.cdc.table;

import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.kafka.publish.TableProducer;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.KnownRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's current rows can be found without MySQL: in its row index, and for a changelog in
 * its compacted copy. Both get every row that the table is sent. See {@link KnownRows}.
 */
public final class CurrentRows {
  private volatile Map<Integer, String> defaults;
  private @Nullable List<Long> from;
  private boolean partial;
  private @Nullable Feed storedCopy;
  private @Nullable TableProducer copy;
  private Supplier<@Nullable Feed> abandoned;
  private @Nullable IndexedRows index;
  private boolean isBeingIndexed;
  private long puts;

  CurrentRows(KnownRows stored) {
    this.defaults = stored.defaults();
    this.from = stored.from();
    this.partial = stored.partial();
    this.storedCopy = stored.copy();
    this.abandoned = stored::abandonedCopy;
  }

  @Nullable KnownRows stored() {
    KnownRows now =
        new KnownRows(
            defaults, from, partial, copy == null ? storedCopy : copy.feed(), abandoned.get());
    return now.equals(KnownRows.NONE) ? null : now;
  }

  /** Any thread may call this. */
  Map<Integer, String> defaults() {
    return defaults;
  }

  void addDefaults(Map<Integer, String> more) {
    Map<Integer, String> all = new HashMap<>(defaults);
    all.putAll(more);
    defaults = Map.copyOf(all);
  }

  /** Every row of a mirror has been sent with all its columns. */
  void dropDefaults() {
    defaults = Map.of();
  }

  /** The offsets from which a changelog's records add up to its rows, if they do. */
  @Nullable List<Long> from() {
    return partial ? null : from;
  }

  boolean areForgotten() {
    return from == null;
  }

  /**
   * A changelog starts to send all its rows. {@code hasOthers} says that its readers know of more.
   */
  void begin(List<Long> offsets, boolean hasOthers) {
    forget();
    from = offsets;
    partial = hasOthers;
  }

  void complete() {
    partial = false;
  }

  /** A changelog's earlier records no longer tell its rows. */
  public void forget() {
    from = null;
    partial = false;
    defaults = Map.of();
    TableProducer last = copy;
    Feed stored = storedCopy;
    if (last != null || stored != null) {
      abandoned = () -> last == null ? stored : last.feed();
    }
    attachCopy(null);
  }

  /** A copy that is no longer kept up, and whose records are yet to be deleted. */
  public @Nullable Feed abandonedCopy() {
    return abandoned.get();
  }

  public void abandon(@Nullable Feed earlier) {
    abandoned = () -> earlier;
  }

  @Nullable Feed storedCopy() {
    return storedCopy;
  }

  public @Nullable TableProducer copy() {
    return copy;
  }

  void attachCopy(@Nullable TableProducer producer) {
    copy = producer;
    storedCopy = null;
  }

  /** The index that gets the table's rows. Only {@code RowIndexes} knows whether it may be read. */
  public @Nullable IndexedRows index() {
    return index;
  }

  public void attach(@Nullable IndexedRows newIndex, boolean isBeingBuilt) {
    index = newIndex;
    isBeingIndexed = isBeingBuilt;
  }

  public boolean isBeingIndexed() {
    return isBeingIndexed;
  }

  /** Counts the rows that were sent in this run. */
  public long puts() {
    return puts;
  }

  void put(byte[] key, byte @Nullable [] value, List<Header> headers, TableSchema schema) {
    puts++;
    if (index != null) {
      index.put(key, schema.version(), value);
    }
    if (copy != null) {
      copy.send(key, value, RowHeaders.withoutBefore(headers));
    }
  }
}
