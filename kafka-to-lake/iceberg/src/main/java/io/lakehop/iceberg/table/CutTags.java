package io.lakehop.iceberg.table;

import io.lakehop.model.config.TagSchedule;
import io.lakehop.model.config.UpkeepOptions;
import java.util.List;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.util.Tasks;

/** Tags the snapshot that stands at a cut. */
public final class CutTags {
  private static final int MOST_RETRIES = 10;

  private CutTags() {}

  /**
   * Adds each tag, unless it has lapsed or the table has a tag or branch of its name. A tag holds
   * deleted values, so it lapses early if the table's upkeep must erase those sooner.
   *
   * @param cutTime the epoch millisecond of the cut, which may be long after an idle table's
   *     snapshot
   */
  public static void put(
      Table table,
      Snapshot snapshot,
      long cutTime,
      List<TagSchedule.Tag> tags,
      UpkeepOptions upkeep) {
    long latest = upkeep.isOn() ? cutTime + upkeep.longestHistory().toMillis() : Long.MAX_VALUE;
    Tasks.foreach(table)
        .retry(MOST_RETRIES)
        .onlyRetryOn(CommitFailedException.class)
        .run(
            same -> {
              ManageSnapshots refs = table.manageSnapshots();
              for (TagSchedule.Tag tag : tags) {
                // Iceberg counts a tag's age from its snapshot's creation.
                long age = Math.min(tag.expiresAt(), latest) - snapshot.timestampMillis();
                if (age > 0 && !table.refs().containsKey(tag.name())) {
                  refs.createTag(tag.name(), snapshot.snapshotId()).setMaxRefAgeMs(tag.name(), age);
                }
              }
              refs.commit();
            });
  }
}
