package io.lakehop.lake.consume;

import io.lakehop.iceberg.table.Destination;
import io.lakehop.lake.table.Attempt;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.TableCut;
import java.util.Collections;
import java.util.List;

/** Feeds, stops and steps of one table. */
public final class SampleCuts {
  static final BinlogPosition POSITION = new BinlogPosition("binlog.000001", 4);

  private SampleCuts() {}

  static Feed feed(Mode mode, int version, List<Long> ends) {
    List<Long> first = Collections.nCopies(ends.size(), 0L);
    return new Feed(
        "topic", "id", "generation", mode, version, first, ends, false, true, null, 0, null);
  }

  static Stop stop(long number, boolean isPinned, Feed feed) {
    return new Stop(
        new TableCut(number, POSITION, number, number, feed, true), isPinned, List.of());
  }

  /** A stop of a mirror in its first schema version. */
  static Stop stop(long number, boolean isPinned, Long... ends) {
    return stop(number, isPinned, feed(Mode.MIRROR, 1, List.of(ends)));
  }

  /** A step that commits, after a commit at the cut before. */
  public static Step step(long number, boolean isPinned, Long... ends) {
    return new Step(stop(number, isPinned, ends), true, number - 1);
  }

  /** A table that has no place in a lake. */
  public static TargetTable target(Mode mode, long attempt) {
    return new TargetTable(
        new SourceTopic.Captured(List.of(), feed(mode, 1, List.of(0L, 0L))),
        new Destination(null, "", mode, null, List.of(), TableOptions.DEFAULTS, null),
        null,
        SourceSample.NONE,
        new Attempt(attempt, 0, null));
  }
}
