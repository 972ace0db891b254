package io.lakehop.contract.wire;

import io.lakehop.contract.error.Problem;
import org.jspecify.annotations.Nullable;

/** All that the control topic carries. */
public sealed interface ControlRecord
    permits TableSchema,
        TableTraits,
        TableState,
        ResumePoint,
        Mark,
        LakeState,
        DerivedState,
        StreamStart,
        ResyncRequest,
        RenamedColumns,
        OldestVersion,
        Heartbeat,
        JobState {
  /** Why rows do not arrive, for a kind of record that can tell. */
  default @Nullable Problem problem() {
    return null;
  }
}
