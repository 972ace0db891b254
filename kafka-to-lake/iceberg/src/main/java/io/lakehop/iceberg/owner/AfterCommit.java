package io.lakehop.iceberg.owner;

import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.SourceSample;

/** The hook by which a store publishes a ledger's commits to the table that its readers see. */
public interface AfterCommit {
  /**
   * Publishes what is due, on a thread that no commit waits for. Calls must not overlap. At the end
   * of a bounded run ({@code atEnd}), all that is committed is due.
   */
  void publish(boolean atEnd);

  /** Receives the source's progress, which decides when a partition is complete. */
  void observe(SourceSample sample);

  /** Adds what readers see to the committed state. Contacts no server. */
  LakeState shown(LakeState committed);

  /** The epoch millisecond from which the publisher may still read the ledger's snapshots. */
  long needsSnapshotsSince();
}
