package io.lakehop.lake.tag;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.StoredCut;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.model.config.Target;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableCut;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;

/** An Iceberg table that is to get a tag, and the MySQL table that it is made from. */
record TaggedTable(TableName source, Target target, Destination destination) {

  /** The table as readers see it, if this pipeline has written it. */
  Optional<Table> find(Lake lake) {
    return lake.find(destination.place())
        .filter(table -> Ownership.isOurs(destination, table.properties()));
  }

  /** The snapshot that hop 2 has committed for a cut that was asked for, if it is exact. */
  static Optional<Snapshot> committedAt(Table table, long cut) {
    return StreamSupport.stream(table.snapshots().spliterator(), false)
        .filter(
            snapshot ->
                StoredCut.of(snapshot)
                    .filter(stored -> stored.isExact() && stored.number() == cut)
                    .isPresent())
        .max(Comparator.comparingLong(Snapshot::sequenceNumber));
  }

  /** Lakehop's last snapshot, if it is exact and the table has not changed from it to the cut. */
  static Optional<Snapshot> unchangedUntil(Table table, TableCut cut) {
    return StoredOffsets.lastWithOffsets(table)
        .filter(last -> Objects.equals(last.schemaId(), table.schema().schemaId()))
        .filter(
            last ->
                StoredCut.of(last)
                    .filter(stored -> stored.isExact() && stored.number() <= cut.number())
                    .isPresent())
        .filter(any -> holdsAll(table, cut.feed()));
  }

  private static boolean holdsAll(Table table, Feed feed) {
    return StoredOffsets.isLaidOutFor(table, feed)
        && !HiddenColumns.exist(table)
        && StoredOffsets.read(table, feed)
            .filter(held -> feed.remainingAfter(held) == 0)
            .isPresent();
  }

  /**
   * A table that never had a row has no snapshot for a tag to name, so this commits an empty one.
   */
  void giveFirstSnapshot(Table table, TableCut cut, Path scratch) throws IOException {
    if (table.currentSnapshot() != null || Rebuild.isUnderWay(Rebuild.of(table))) {
      return;
    }
    try (Committer committer =
        new Committer(table, destination, cut.feed(), scratch, Committer.NO_JOB)) {
      if (committer.begin().isPresent()
          && table.currentSnapshot() == null
          && holdsAll(table, cut.feed())) {
        committer.relabel(StoredCut.of(cut, true, 0));
      }
    } catch (ValidationException | CommitFailedException hopTwoCameFirst) {
      table.refresh();
    }
  }
}
