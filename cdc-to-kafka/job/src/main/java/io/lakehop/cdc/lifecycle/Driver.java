package io.lakehop.cdc.lifecycle;

import io.lakehop.model.position.BinlogPosition;

/**
 * Holds one table's state, and carries out the actions that {@link Lifecycle} returns. The job's
 * driver works on MySQL and Kafka. The driver of {@code check} only notes what would happen.
 */
public interface Driver {

  /** Runs an event, and the answers to the queries that follow from it, to the end. */
  default void fire(Event event) {
    Lifecycle.Transition transition = Lifecycle.next(state(), event);
    store(transition.state());
    for (Action action : transition.actions()) {
      if (action instanceof Query query) {
        fire(answer(query));
      } else {
        perform(action);
      }
    }
  }

  private Event answer(Query query) {
    if (query instanceof Query.ReopenTopic reopen) {
      return reopenTopic(reopen);
    } else if (query instanceof Query.Describe describe) {
      return describe(describe.reload());
    } else if (query instanceof Query.InspectChangelog inspect) {
      return inspectChangelog(inspect);
    } else if (query instanceof Query.InspectSwap swap) {
      return inspectSwap(swap.position());
    } else if (query instanceof Query.EstimateRows estimate) {
      return new Event.Estimated(estimate.reload(), estimateRows());
    } else if (query instanceof Query.OpenFeed open) {
      return openFeed(open);
    } else if (query instanceof Query.MarkEmpty empty) {
      return markEmpty(empty.position());
    }
    return ((Query.Then) query).event();
  }

  LifecycleState state();

  void store(LifecycleState state);

  /** Carries out an action that is not a {@link Query}. */
  void perform(Action action);

  Event.TopicReopened reopenTopic(Query.ReopenTopic query);

  /** Answers {@code Described}, {@code Missing} or {@code Unfit}. */
  Event.Answer describe(Reload reload);

  Event.ChangelogInspected inspectChangelog(Query.InspectChangelog query);

  /** Answers {@code SwapInspected} or {@code Refused}. */
  Event.Answer inspectSwap(BinlogPosition position);

  long estimateRows();

  /** Answers {@code FeedOpened} or {@code Refused}. */
  Event.Answer openFeed(Query.OpenFeed query);

  Event.Emptied markEmpty(BinlogPosition position);
}
