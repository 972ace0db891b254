package io.lakehop.cdc.lifecycle;

import io.lakehop.model.position.BinlogPosition;
import org.jspecify.annotations.Nullable;

/**
 * An action whose outcome matters to the lifecycle. The {@link Driver} answers each with an event,
 * which is handled before the next action.
 */
public sealed interface Query extends Action {
  /** Go on in the topic of the last run. It carries {@link Event.Started#missed} along. */
  record ReopenTopic(BinlogPosition position, @Nullable String missed) implements Query {}

  /** Take the table's definition from the server as it is now. */
  record Describe(Reload reload) implements Query {}

  /** Find out whether a changelog's table exists, and if asked, whether it can be mirrored. */
  record InspectChangelog(Reload reload, boolean checksFitness) implements Query {}

  /** Find the definition that an online schema change gave the table. */
  record InspectSwap(BinlogPosition position) implements Query {}

  record EstimateRows(Reload reload) implements Query {}

  /**
   * Find or create the topic, and adopt the new definition.
   *
   * @param mayContinue whether to keep the generation, if the topic and the mode are the same
   */
  record OpenFeed(Reload reload, long rows, boolean mayContinue) implements Query {}

  /** Mark the feed of a truncated table as loaded, since there is no row to read. */
  record MarkEmpty(BinlogPosition position) implements Query {}

  /** Handle an event once the earlier actions are done, since they may change the snapshot. */
  record Then(Event event) implements Query {}
}
