package io.lakehop.model.state;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import java.io.Serializable;
import java.util.List;

/**
 * One table at a {@link Cut}. Times are in epoch milliseconds.
 *
 * @param time MySQL's clock at the cut
 * @param writtenAt when hop 1 sent the cut, by its own clock
 * @param feed ends at the cut
 * @param isLive whether the feed's records then added up to the MySQL table
 */
public record TableCut(
    long number, BinlogPosition position, long time, long writtenAt, Feed feed, boolean isLive)
    implements Serializable {

  public List<Long> ends() {
    return feed.endOffsets();
  }

  /** Whether the feed has every row, with the values of every column. */
  public boolean isFilled() {
    return feed.loaded() && !feed.isBackfilling();
  }

  /** Whether a lake table at the other cut needs no commit to be at this one. */
  public boolean hasStateOf(TableCut other) {
    return isLive == other.isLive && feed.equals(other.feed);
  }
}
