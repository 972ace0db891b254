package io.lakehop.model.state;

import io.lakehop.model.error.Problem;
import org.jspecify.annotations.Nullable;

/** A record of the control topic. {@code ControlCodec} gives each kind its stored name. */
public sealed interface ControlRecord
    permits Servers,
        MergedTable,
        Shard,
        Removal,
        SchemaVersion,
        TableTraits,
        ForeignKeys,
        TableState,
        ResumePoint,
        Mark,
        CutRequest,
        LakeProgress,
        LakeState,
        DerivedState,
        StreamStart,
        StreamTable,
        TopicSurvey,
        ResyncRequest,
        RenamedColumns,
        OldestVersion,
        Heartbeat,
        JobState {
  /** Why rows do not arrive, for the kinds of record that report problems. */
  default @Nullable Problem problem() {
    return null;
  }
}
