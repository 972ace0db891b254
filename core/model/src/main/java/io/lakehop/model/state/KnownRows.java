package io.lakehop.model.state;

import io.lakehop.model.position.Feed;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to learn a table's current rows from Kafka.
 *
 * @param defaults by column id, the JSON value that the column has in rows from before it was added
 * @param from for a changelog, the offsets from which its topic adds up to its rows; null if it
 *     does not
 * @param partial whether that holds only once the changelog's present snapshot has ended
 * @param copy the compacted topic that keeps a changelog's rows after their changes have expired
 * @param abandonedCopy an earlier copy, whose records are yet to be deleted
 */
public record KnownRows(
    Map<Integer, String> defaults,
    @Nullable List<Long> from,
    boolean partial,
    @Nullable Feed copy,
    @Nullable Feed abandonedCopy) {
  public static final KnownRows NONE = new KnownRows(Map.of(), null, false, null, null);
}
