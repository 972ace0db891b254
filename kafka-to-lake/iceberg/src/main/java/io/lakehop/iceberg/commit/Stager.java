package io.lakehop.iceberg.commit;

import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.OffsetRange;
import java.io.IOException;
import java.util.Map;

/** Stages the batches of one commit, in order. */
public interface Stager {
  /** Whether to {@link #preview} a batch of these offsets, before any batch is added. */
  default boolean previews(Map<Integer, OffsetRange> ranges) {
    return false;
  }

  default void preview(ChangeBatch batch) throws IOException {}

  void add(ChangeBatch batch) throws IOException;

  /** Stages what is left, and returns table properties to commit with it. */
  default Map<String, String> finish() throws IOException {
    return Map.of();
  }

  /** Deletes the files that the stager has written, for a commit that will not be tried. */
  default void abandon() {}

  /** Begins a stager on a committer that has begun a commit. */
  interface Factory {
    /** For batches whose writers have made all files. */
    Factory OF_FILES = table -> batch -> table.stage(batch.rows());

    Stager begin(Committer table);
  }
}
