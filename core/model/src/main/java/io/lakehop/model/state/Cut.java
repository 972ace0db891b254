package io.lakehop.model.state;

import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableName;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * A point between two MySQL transactions, with every table's state there. Each {@link Mark} is one.
 *
 * @param writtenAt when hop 1 sent the mark, by its own clock, in epoch milliseconds
 */
public record Cut(Mark mark, long writtenAt, Map<TableName, TableState> tables) {
  /** Hop 1 cuts exactly at each multiple of this, so that midnight is a cut in every time zone. */
  public static final Duration QUARTER_HOUR = Duration.ofMinutes(15);

  /** The last quarter hour at or before an epoch millisecond. */
  public static long quarterHourOf(long time) {
    return time - time % QUARTER_HOUR.toMillis();
  }

  /** Grows from cut to cut, across servers and generations. Format 1 did not number its marks. */
  public long number() {
    return mark.link() == null ? writtenAt : mark.link().number();
  }

  /** Whether no cut lies between an earlier one and this one, as far as the marks tell. */
  public boolean follows(Cut earlier) {
    return mark.link() == null || mark.link().previous() == earlier.number();
  }

  /** Every moment after this epoch millisecond, up to {@link Mark#time}, ends at this cut. */
  public long previousTime() {
    return mark.link() == null ? mark.time() : mark.link().previousTime();
  }

  /** The id of the {@link CutRequest} that this cut answers. */
  public Optional<String> request() {
    return Optional.ofNullable(mark.link()).filter(Mark.Link::asked).map(Mark.Link::request);
  }

  /** The id of the last request that this cut or an earlier one has answered. */
  public Optional<String> lastRequest() {
    return Optional.ofNullable(mark.link()).map(Mark.Link::request);
  }

  /** Empty for a table that has no records which a reader may start on. */
  public Optional<TableCut> of(TableName table) {
    TableState state = tables.get(table);
    Feed feed = state == null ? null : state.feed();
    if (state == null || feed == null || feed.draft()) {
      return Optional.empty();
    }
    return Optional.of(
        new TableCut(
            number(),
            mark.position(),
            mark.time(),
            writtenAt,
            feed,
            state.phase() == TableState.Phase.LIVE));
  }
}
