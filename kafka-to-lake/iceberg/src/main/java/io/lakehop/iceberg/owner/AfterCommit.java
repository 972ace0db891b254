package io.lakehop.iceberg.owner;

import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.SourceSample;

/**
 * The hook by which a store brings the table that its readers see up to what was committed to the
 * ledger.
 */
public interface AfterCommit {
  /**
   * Publishes what is due, on a thread that no commit waits for. Calls must not overlap.
   *
   * @param atEnd whether a bounded run is ending, so that all that is committed is due
   */
  void publish(boolean atEnd);

  /** Hears how far the source has come, which tells when a partition is complete. */
  void observe(SourceSample sample);

  /** Lays what readers see over what is committed. It asks no server. */
  LakeState shown(LakeState committed);

  /** The epoch millisecond from which it may still read the ledger's snapshots. */
  long needsSnapshotsSince();
}
