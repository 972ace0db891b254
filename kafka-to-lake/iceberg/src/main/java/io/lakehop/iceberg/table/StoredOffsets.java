package io.lakehop.iceberg.table;

import static io.lakehop.iceberg.table.ForwardingOperations.operationsOf;
import static java.util.Objects.requireNonNull;

import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Input;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The Kafka offsets that a table's rows reflect. They are committed with the rows, which makes
 * delivery exactly-once.
 *
 * <p>They are in each snapshot's summary, so a rollback takes them back too. A table property also
 * holds the latest, in case another engine commits and then expires all of Lakehop's snapshots.
 */
public final class StoredOffsets {
  public static final String SCHEMA_VERSION = "lakehop.schema-version";

  private static final String GENERATION = "lakehop.generation";
  private static final String FIRST = "lakehop.first-offsets";

  private static final String BEGUN_AT = "lakehop.begun-at";
  private static final String TOPIC_ID = "lakehop.topic-id";
  private static final String FROM = "lakehop.from-offsets";
  private static final String TO = "lakehop.offsets";
  private static final String SNAPSHOT = "lakehop.offsets-snapshot-id";
  private static final String SEQUENCE = "lakehop.offsets-sequence-number";

  private static final String ROWS = "lakehop.rows";

  private StoredOffsets() {}

  /** The properties of a table that starts empty. */
  public static Map<String, String> startOf(Input input) {
    return Map.of(
        GENERATION,
        input.generation(),
        FIRST,
        Offsets.pack(input.firstOffsets()),
        BEGUN_AT,
        Long.toString(System.currentTimeMillis()));
  }

  /** The epoch millisecond at which the table last started empty. */
  public static long begunAt(Table table) {
    return PropertyUtil.propertyAsLong(table.properties(), BEGUN_AT, 0);
  }

  public static boolean areIn(Snapshot snapshot) {
    return snapshot.summary() != null && snapshot.summary().containsKey(TO);
  }

  /** The latest of the current snapshot and its ancestors that holds offsets. */
  public static Optional<Snapshot> lastWithOffsets(Table table) {
    return StreamSupport.stream(SnapshotUtil.currentAncestors(table).spliterator(), false)
        .filter(StoredOffsets::areIn)
        .findFirst();
  }

  /** The offsets at which the table's rows begin. */
  public static List<Long> first(Table table) {
    return Offsets.parse(requireNonNull(table.properties().get(FIRST)));
  }

  /** The properties that move the table's first offsets back, for a replay from these offsets. */
  public static Map<String, String> reachingBackTo(Table table, List<Long> offsets) {
    List<Long> first = first(table);
    return Map.of(
        FIRST,
        Offsets.pack(
            IntStream.range(0, first.size())
                .mapToObj(each -> Math.min(first.get(each), Offsets.of(offsets, each)))
                .toList()));
  }

  public static Optional<String> generation(Table table) {
    return Optional.ofNullable(table.properties().get(GENERATION));
  }

  public static boolean isOfGeneration(Table table, Input input) {
    return input.generation().equals(table.properties().get(GENERATION));
  }

  /** The source's schema version that the table's columns match. */
  public static int schemaVersion(Table table) {
    return Integer.parseInt(table.properties().getOrDefault(SCHEMA_VERSION, "0"));
  }

  /** Whether the table has the input's generation and schema version. Writing requires that. */
  public static boolean isLaidOutFor(Table table, Input input) {
    return isOfGeneration(table, input) && schemaVersion(table) == input.schemaVersion();
  }

  /** The next offset to apply, by partition. Empty if the rows match no position in this input. */
  public static Optional<List<Long>> read(Table table, Input input) {
    return stored(table, input).map(input::resumedAt);
  }

  private static Optional<List<Long>> stored(Table table, Input input) {
    if (!isOfGeneration(table, input)) {
      return Optional.empty();
    }
    Snapshot current = table.currentSnapshot();
    if (current == null) {
      return Optional.of(first(table));
    }
    Optional<Snapshot> lastWithOffsets = lastWithOffsets(table).or(() -> expiredWithOffsets(table));
    if (lastWithOffsets.isPresent()) {
      return lastWithOffsets
          .map(Snapshot::summary)
          .filter(summary -> input.generation().equals(summary.get(GENERATION)))
          .map(summary -> Offsets.parse(requireNonNull(summary.get(TO))));
    }
    // If Lakehop's last snapshot exists but is no ancestor, the table was rolled back past it.
    long last = Long.parseLong(table.properties().getOrDefault(SNAPSHOT, "0"));
    long sequence = Long.parseLong(table.properties().getOrDefault(SEQUENCE, "0"));
    Snapshot oldest = SnapshotUtil.oldestAncestor(table);
    boolean follows =
        table.snapshot(last) == null
            && oldest.sequenceNumber() > sequence
            // If snapshots are missing in between, a mirror is rebuilt. Append-only tables rely on
            // checkNotRolledBack.

            && (!input.mode().isKeyed() || Objects.equals(oldest.parentId(), last));
    return Optional.ofNullable(table.properties().get(TO))
        .filter(offsets -> follows)
        .map(Offsets::parse);
  }

  /**
   * The offsets of Lakehop's last commit, if they are in the input's topic. They may lie before its
   * generation.
   */
  static Optional<List<Long>> ofAnyGeneration(Table table, Input input) {
    return read(table, input)
        .or(
            () ->
                lastWithOffsets(table)
                    .map(Snapshot::summary)
                    .filter(summary -> input.inputId().equals(summary.get(TOPIC_ID)))
                    .map(summary -> Offsets.parse(requireNonNull(summary.get(TO)))));
  }

  /**
   * Throws a {@link TableProblem} if an append-only table's offsets may be ahead of its rows. That
   * is so if snapshots have expired without a trace, and the row count is not what Lakehop left.
   */
  public static void checkNotRolledBack(Table table, Input input, TableName name) {
    Map<String, String> properties = table.properties();
    if (!input.mode().isKeyed()
        && table.currentSnapshot() != null
        && isOfGeneration(table, input)
        && lastWithOffsets(table).isEmpty()
        && !String.valueOf(SnapshotUtil.oldestAncestor(table).parentId())
            .equals(properties.get(SNAPSHOT))
        && !Long.toString(liveRows(table)).equals(properties.get(ROWS))
        && expiredWithOffsets(table).isEmpty()) {
      throw new TableProblem(
          ProblemCode.MAY_LACK_RECORDS,
          "Another engine has changed its rows and expired all of Lakehop's snapshots, so a rollback can't be ruled out. Stop kafka-to-lake. To add the records that it lacks, run %s. If rows were deleted on purpose, run %s instead."
              .formatted(
                  name.command("replay", "--from earliest"),
                  name.command(
                      "replay",
                      "--from "
                          + Offsets.format(Offsets.parse(requireNonNull(properties.get(TO)))))));
    }
  }

  /**
   * After a rollback, a compaction and an expiry, only the table's earlier metadata files tell
   * which of Lakehop's commits the rows come from.
   */
  private static Optional<Snapshot> expiredWithOffsets(Table table) {
    Long wanted = SnapshotUtil.oldestAncestor(table).parentId();
    if (wanted == null || wanted.toString().equals(table.properties().get(SNAPSHOT))) {
      return Optional.empty();
    }
    List<TableMetadata.MetadataLogEntry> log = operationsOf(table).current().previousFiles();
    for (int i = log.size() - 1; i >= 0 && wanted != null; i--) {
      TableMetadata earlier;
      try {
        earlier = TableMetadataParser.read(table.io(), log.get(i).file());
      } catch (NotFoundException trimmed) {
        break;
      }
      while (wanted != null && earlier.snapshot(wanted) != null) {
        Snapshot snapshot = earlier.snapshot(wanted);
        if (areIn(snapshot)) {
          return Optional.of(snapshot);
        }
        wanted = snapshot.parentId();
      }
    }
    return Optional.empty();
  }

  /** Commits the update and its offsets in one transaction, and returns the snapshot's id. */
  public static long commit(
      Transaction transaction,
      SnapshotUpdate<?> update,
      Input input,
      List<Long> from,
      List<Long> to,
      Map<String, String> properties) {
    update.set(GENERATION, input.generation());
    update.set(TOPIC_ID, input.inputId());
    update.set(FROM, Offsets.pack(from));
    update.set(TO, Offsets.pack(to));
    update.commit();
    Snapshot snapshot = transaction.table().currentSnapshot();
    UpdateProperties stored = transaction.updateProperties();
    properties.forEach(stored::set);
    stored
        .set(ROWS, Long.toString(liveRows(transaction.table())))
        .set(TO, Offsets.pack(to))
        .set(SNAPSHOT, Long.toString(snapshot.snapshotId()))
        .set(SEQUENCE, Long.toString(snapshot.sequenceNumber()))
        .commit();
    transaction.commitTransaction();
    return snapshot.snapshotId();
  }

  /** The number of rows that a reader sees. */
  public static long liveRows(Table table) {
    Snapshot current = table.currentSnapshot();
    Map<String, String> summary = current == null ? Map.of() : current.summary();
    return Math.max(
        0,
        Long.parseLong(summary.getOrDefault("total-records", "0"))
            - Long.parseLong(summary.getOrDefault("total-position-deletes", "0")));
  }

  /** The epoch millisecond of the current snapshot, or 0. */
  public static long committedAt(Table table) {
    return table.currentSnapshot() == null ? 0 : table.currentSnapshot().timestampMillis();
  }
}
