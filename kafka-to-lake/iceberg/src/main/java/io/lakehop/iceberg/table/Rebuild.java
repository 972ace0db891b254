package io.lakehop.iceberg.table;

import io.lakehop.model.config.TableOptions;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Input;
import io.lakehop.model.process.Quietly;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table as its writers see it: the build that will replace the table's rows, if a
 * rebuild is under way, and otherwise the table itself.
 *
 * <p>A build has its own metadata, so it can have other columns, and writes its files into the
 * table's folder. The head of a branch points to the build's latest metadata file. Every catalog
 * moves a branch only by compare-and-swap, which fences a second writer.
 */
public final class Rebuild extends ForwardingOperations {
  static final String BRANCH = "lakehop-next";
  private static final String METADATA = "lakehop.next-metadata";

  private final Table shown;

  private final String uuid;
  private @Nullable TableMetadata build;

  private Rebuild(Table shown) {
    super(operationsOf(shown));
    this.shown = shown;
    this.uuid = FileNames.idOf(shown);
  }

  /** The writers' view of a table. */
  public static Table of(Table shown) {
    return new BaseTable(new Rebuild(shown), shown.name());
  }

  private static Rebuild behind(Table view) {
    return (Rebuild) operationsOf(view);
  }

  /** Whether a table that {@code Lake.load} gave is a build that readers don't see yet. */
  public static boolean isUnderWay(Table view) {
    return operationsOf(view) instanceof Rebuild next && pointer(next.delegate.current()) != null;
  }

  /** The table as readers see it, ignoring any build. */
  public static Table shown(Table view) {
    return behind(view).shown;
  }

  /** A read-only copy of the view, which later commits don't change. */
  public static Table frozen(Table view) {
    return new BaseTable(new StaticTableOperations(behind(view).current(), view.io()), view.name());
  }

  /** Deletes the build of a {@link StagedTable}, whose files no maintenance would ever find. */
  public static void discardIfStaged(Table view) {
    if (StagedTable.is(shown(view)) && isUnderWay(view)) {
      shown(view)
          .snapshots()
          .forEach(pointer -> view.io().deleteFile(pointer.manifestListLocation()));
      RebuildFiles.discard(view.io(), behind(view).current(), Set.of());
    }
  }

  /** Whether a snapshot only points to a build's metadata file. */
  public static boolean isPointer(Snapshot snapshot) {
    return snapshot.summary() != null && snapshot.summary().containsKey(METADATA);
  }

  /** How many rows readers see while a build is under way. */
  public static long shownRows(Table view) {
    return StoredOffsets.liveRows(behind(view).shown);
  }

  /** Starts an empty build, and discards any earlier build. */
  public static void begin(Table view, TableLayout layout, Map<String, String> properties) {
    Rebuild next = behind(view);
    TableMetadata abandoned = isUnderWay(view) ? next.current() : null;
    next.point(ReplacementMetadata.of(next.delegate.current(), layout, properties));
    if (abandoned != null) {
      RebuildFiles.discard(next.io(), abandoned, Set.of());
    }
  }

  /**
   * Replaces the table's columns and rows with the build's in one commit, and tags the replaced
   * snapshot. Throws {@link CommitFailedException} if either has changed since the last refresh.
   */
  public static void publish(Table view, Input input, TableOptions options, @Nullable StoredCut cut)
      throws IOException {
    Rebuild next = behind(view);
    TableMetadata base = next.delegate.current();
    TableMetadata built = next.current();
    List<Long> offsets = StoredOffsets.read(view, input).orElseThrow();
    Table swapped =
        new BaseTable(
            new StagedMetadata(next, ReplacementMetadata.by(base, built, options)), view.name());
    Transaction transaction = swapped.newTransaction();
    RowDelta rows = transaction.newRowDelta();
    Set<String> kept = RebuildFiles.addTo(rows, next.io(), built);
    if (cut != null) {
      cut.addTo(rows);
    }
    // All of the build's files get the sequence number of this commit.
    String dropped = LakeProperties.DROPPED_SEQUENCE;
    StoredOffsets.commit(
        transaction,
        rows,
        input,
        StoredOffsets.first(view),
        offsets,
        built.property(dropped, "").equals(base.property(dropped, ""))
            ? Map.of()
            : Map.of(dropped, Long.toString(base.lastSequenceNumber() + 1)));
    next.delegate.commit(base, operationsOf(swapped).current());
    RebuildFiles.discard(next.io(), built, kept);
  }

  public static void abandon(Table view) {
    Rebuild next = behind(view);
    TableMetadata abandoned = next.current();
    next.shown.manageSnapshots().removeBranch(BRANCH).commit();
    RebuildFiles.discard(next.io(), abandoned, Set.of());
  }

  private static @Nullable String pointer(TableMetadata table) {
    SnapshotRef head = table.ref(BRANCH);
    return head == null ? null : table.snapshot(head.snapshotId()).summary().get(METADATA);
  }

  private void point(TableMetadata metadata) {
    String before = pointer(delegate.current());
    String location = metadataFileLocation("next-" + UUID.randomUUID() + ".json");
    // Some engines take any *.metadata.json for a version of the table, so Iceberg's own writer
    // won't do.
    TableFiles.writeText(io(), location, TableMetadataParser.toJson(metadata));
    try {
      shown
          .newFastAppend()
          .set(METADATA, location)
          .toBranch(BRANCH)
          .validateWith(history -> Objects.equals(before, pointer(delegate.current())))
          .commit();
    } catch (ValidationException e) {
      Quietly.close(() -> io().deleteFile(location));
      throw new CommitFailedException(
          e, "Another commit to the build of %s came first", shown.name());
    }
    if (before != null) {
      Quietly.close(() -> io().deleteFile(before));
    }
  }

  @Override
  public synchronized TableMetadata current() {
    TableMetadata table = delegate.current();
    while (true) {
      String location = pointer(table);
      if (location == null) {
        return table;
      }
      try {
        if (build == null || !location.equals(build.metadataFileLocation())) {
          build = TableMetadataParser.fromJson(location, TableFiles.readText(io(), location));
        }
        return build;
      } catch (NotFoundException replacedMeanwhile) {
        table = delegate.refresh();
        if (location.equals(pointer(table))) {
          throw new TableProblem(
              ProblemCode.UNFIT_LAKE_TABLE,
              "File %s, which holds its rebuild, is gone. Drop the table's branch %s, and restart."
                  .formatted(location, BRANCH));
        }
      }
    }
  }

  @Override
  public TableMetadata refresh() {
    delegate.refresh();
    return current();
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Iceberg tells states apart by identity.
  public void commit(TableMetadata base, TableMetadata metadata) {
    if (base != current()) {
      throw new CommitFailedException("%s has changed meanwhile", shown.name());
    }
    if (pointer(delegate.current()) == null) {
      delegate.commit(base, metadata);
    } else if (base != metadata) {
      point(metadata);
    }
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return delegate.metadataFileLocation(FileNames.stamped(uuid, fileName));
  }
}
