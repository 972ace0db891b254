package io.lakehop.model.state;

import io.lakehop.model.error.Problem;
import org.jspecify.annotations.Nullable;

/** All that the control topic carries. */
public sealed interface ControlRecord
    permits SchemaVersion,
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
