package io.lakehop.cdc.preflight;

import io.lakehop.cdc.lifecycle.Action;
import io.lakehop.cdc.lifecycle.Driver;
import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.lifecycle.LifecycleState;
import io.lakehop.cdc.lifecycle.LifecycleState.FeedState;
import io.lakehop.cdc.lifecycle.Query;
import io.lakehop.cdc.lifecycle.Reload;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Mode;

/**
 * Drives the lifecycle for {@code check}. It answers queries from facts that were found before, for
 * a table that exists and can be mirrored, and carries out nothing.
 */
final class DryRun implements Driver {
  private final long rows;
  private final boolean compatible;
  private final boolean topicExists;
  private LifecycleState state;
  private boolean reads;
  private boolean startsGeneration;

  /** {@code compatible} says whether a mirror's generation can hold the server's definition. */
  DryRun(LifecycleState state, long rows, boolean compatible, boolean topicExists) {
    this.state = state;
    this.rows = rows;
    this.compatible = compatible;
    this.topicExists = topicExists;
  }

  /** Whether the events so far would have the table read. */
  boolean reads() {
    return reads;
  }

  boolean startsGeneration() {
    return startsGeneration;
  }

  @Override
  public LifecycleState state() {
    return state;
  }

  @Override
  public void store(LifecycleState next) {
    state = next;
  }

  @Override
  public void perform(Action action) {
    reads |= action instanceof Action.StartSnapshot;
  }

  @Override
  public Event.TopicReopened reopenTopic(Query.ReopenTopic query) {
    return new Event.TopicReopened(query, topicExists, null);
  }

  @Override
  public Event.Answer describe(Reload reload) {
    return new Event.Described(reload, reload.cause(), rows, compatible, null);
  }

  @Override
  public Event.ChangelogInspected inspectChangelog(Query.InspectChangelog query) {
    return new Event.ChangelogInspected(query.reload(), true, null);
  }

  @Override
  public Event.Answer inspectSwap(BinlogPosition position) {
    return new Event.SwapInspected(position, true, false);
  }

  @Override
  public long estimateRows() {
    return rows;
  }

  @Override
  public Event.Answer openFeed(Query.OpenFeed query) {
    FeedState old = state.feed();
    Mode mode = state.settings().mode();
    if (query.mayContinue() && topicExists && old != null && old.mode() == mode) {
      return new Event.FeedOpened(query, true, old);
    }
    startsGeneration = true;
    return new Event.FeedOpened(query, false, new FeedState(mode, false, false));
  }

  @Override
  public Event.Emptied markEmpty(BinlogPosition position) {
    return new Event.Emptied(position, false);
  }
}
