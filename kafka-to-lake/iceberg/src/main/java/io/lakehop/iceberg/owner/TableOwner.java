package io.lakehop.iceberg.owner;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.LakeFailures;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.commit.Stager;
import io.lakehop.iceberg.maintenance.TableMaintenance;
import io.lakehop.iceberg.table.CutTags;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.Restatement;
import io.lakehop.iceberg.table.StoredCut;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Input;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.state.LakeState;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * The only committer to a table and to its dead-letter table. It takes keyed changes with the
 * offsets that they lead from and to, whether they come from a topic or from a query.
 *
 * <p>A commit succeeds only if its batches start at the offsets that the table stores. So each
 * change is applied exactly once, whoever else commits. After another engine's compaction, the
 * owner recomputes its position deletes. After a rollback or a rival writer's commit the offsets
 * differ, so the owner halts, and the next attempt starts from the table's offsets. Dead letters
 * are committed first; they are keyed by their offset, so a repeat does no harm.
 *
 * <p>The synchronized methods may block on a server. The getters never do.
 */
public final class TableOwner implements Closeable {
  private static final int MOST_ATTEMPTS = 5;

  private final Lake lake;
  private final Destination destination;
  private final Input input;
  private final List<Long> endAtStart;
  private final List<TableMaintenance> maintenance = new ArrayList<>();
  private final Committer rows;
  private final @Nullable Committer deadLetters;
  private final @Nullable AfterCommit afterCommit;
  private final PendingBatches pending = new PendingBatches();
  private final AtomicLong newRecords = new AtomicLong();
  private volatile @Nullable Problem problem;
  private volatile LakeState state;

  private volatile boolean isProven;
  private volatile boolean over;
  private volatile @Nullable RuntimeException jobFailure;

  private List<Long> offsets;

  private InputEnd end;
  private boolean awaitsCut;
  private Stager.Factory stagers = Stager.Factory.OF_FILES;
  private Map<String, String> labels = Map.of();

  /** Loads the tables and starts their maintenance. Only a ledger has an {@code afterCommit}. */
  public TableOwner(
      OwnerContext context,
      Destination destination,
      @Nullable Destination deadLetterTable,
      Input input,
      InputEnd end,
      @Nullable AfterCommit afterCommit) {
    this.lake = context.lake();
    this.destination = destination;
    this.input = input;
    this.end = end;
    this.endAtStart = end.position();
    this.afterCommit = afterCommit;
    this.rows = context.committer(destination, input);
    this.deadLetters = deadLetterTable == null ? null : context.committer(deadLetterTable, input);
    this.offsets = StoredOffsets.read(rows.table(), input).orElse(input.firstOffsets());
    this.over =
        Ownership.isOurs(destination, rows.table().properties())
            && !StoredOffsets.isLaidOutFor(rows.table(), input);
    this.isProven = Offsets.between(offsets, end.position()) == 0;
    this.awaitsCut = CutCommit.wasAlteredSinceItsCut(rows.table());
    this.state = readState();

    for (Committer committer : deadLetters == null ? List.of(rows) : List.of(rows, deadLetters)) {
      maintenance.add(
          new TableMaintenance(
              lake,
              committer,
              new LockedCommitter(this, committer, () -> beginUpkeep(committer)),
              context.clock(),
              afterCommit == null ? context.clock()::millis : afterCommit::needsSnapshotsSince,
              () -> context.inUse().since(committer.destination().place())));
    }
    maintenance.forEach(each -> each.start(context.upkeep(), context.pace()));
  }

  private LakeState readState() {

    return LakeStates.of(
        destination,
        input,
        rows.table(),
        deadLetters == null ? null : deadLetters.table(),
        offsets);
  }

  /** Whether a rebuild or hidden columns wait to be shown once all rows are in. */
  private boolean hasUnshown() {
    return Rebuild.isUnderWay(rows.table()) || HiddenColumns.exist(rows.table());
  }

  /** Also halts the owner if the table was rolled back or dropped while no records arrive. */
  private boolean beginUpkeep(Committer committer) {
    if (over || problem != null || jobFailure != null) {
      return false;
    }
    try {
      Optional<List<Long>> stored = committer.begin();
      if (!StoredOffsets.isLaidOutFor(committer.table(), input)) {
        end();
        return false;
      }
      if (stored.isEmpty() || (committer == rows && !stored.get().equals(offsets))) {
        throw moved();
      }
      state = readState();
      // Its snapshots would repeat the last cut under columns that MySQL did not have then.
      return !awaitsCut && !Rebuild.isUnderWay(committer.table());
    } catch (IOException | RuntimeException e) {
      try {
        fail(e);
      } catch (LakehopException fatal) {
        jobFailure = fatal;
      }
      return false;
    }
  }

  /** Throws a failure that maintenance has run into and that must fail the job. */
  public void throwJobFailure() {
    RuntimeException found = jobFailure;
    if (found != null && !over) {
      throw found;
    }
  }

  public List<TableMaintenance> maintenance() {
    return maintenance;
  }

  /** Halts if the test holds for the table and its stored offsets. */
  public synchronized void haltIf(BiPredicate<Table, List<Long>> test, Problem cause) {
    if (test.test(rows.table(), offsets)) {
      halt(cause);
    }
  }

  /** The table, or its rebuild, as last read or committed to. */
  public Table table() {
    return rows.table();
  }

  /** Takes over the key index of an owner that has ended, which spares reading all keys again. */
  public synchronized void succeed(TableOwner earlier) {
    synchronized (earlier) {
      rows.inherit(earlier.rows);
    }
  }

  /** Sets how batches are staged, if they hold records instead of files. */
  public synchronized void stageWith(Stager.Factory factory) {
    stagers = factory;
  }

  /** Sets table properties to store with each later commit. */
  public synchronized void label(Map<String, String> properties) {
    labels = properties;
  }

  public Optional<AfterCommit> afterCommit() {
    return Optional.ofNullable(afterCommit);
  }

  /** Adds a batch to the next commit, or discards it if the owner has halted or ended. */
  public void accept(ChangeBatch batch) {
    accept(new HeldBatch(batch));
  }

  public synchronized void accept(HeldBatch batch) {
    if (problem == null && !over) {
      pending.add(batch);
    } else {
      discard(batch);
    }
  }

  /** Deletes the files of a batch that will never be committed. */
  public void discard(HeldBatch batch) {
    batch.discard(rows.table().io());
  }

  private void dropPending() {
    pending.drop(rows.table().io());
  }

  /** Tells the owner where the input ends now. */
  public synchronized void endsAt(InputEnd latest) {
    end = latest;
  }

  private boolean hasAllRows() {
    return problem == null
        && end.isComplete()
        && Offsets.between(offsets, end.position()) == 0
        && !isBehindShown();
  }

  /** A rebuild from the same records passes earlier cuts, to which readers must not go back. */
  private boolean isBehindShown() {
    return Rebuild.isUnderWay(rows.table())
        && StoredOffsets.isOfGeneration(Rebuild.shown(rows.table()), input)
        && Offsets.between(offsets, endAtStart) > 0;
  }

  /** Whether the table has left this generation or schema version, or the owner was ended. */
  public boolean isOver() {
    return over;
  }

  /** Whether the owner has committed, or had nothing to commit when it started. */
  public boolean isProven() {
    return isProven;
  }

  public void end() {
    over = true;
    maintenance.forEach(TableMaintenance::stop);
  }

  /** Drops the pending batches, and commits no more. */
  public synchronized void halt(Problem cause) {
    problem = requireNonNullElse(problem, cause);
    dropPending();
  }

  private void fail(Exception failure) {
    if (!over) {
      halt(LakeFailures.problemOf(lake, destination.schema().table(), input.mode(), failure));
    }
  }

  public void commit() throws IOException {
    commit(null);
  }

  /** Commits the pending batches, which end at the cut if one is given. */
  public synchronized void commit(@Nullable CutCommit cut) throws IOException {
    try {
      for (int attempt = 1; !over && problem == null; attempt++) {
        try {
          if (!pending.isEmpty() || (cut != null && Restatement.dueIn(rows.table()).isPresent())) {
            commitOnce(cut);
          }
          if (!over && hasAllRows() && hasUnshown() && begin() && hasAllRows()) {
            show(cut);
          }
          if (!over && cut != null) {
            settleAt(cut);
            awaitsCut = false;
          }
          break;
        } catch (ValidationException | CommitFailedException | NotFoundException e) {
          // A file is not found if another engine has compacted and expired it meanwhile.
          dropLocators();
          if (attempt == MOST_ATTEMPTS) {
            throw e instanceof ValidationException
                ? new CommitFailedException(e, "Others kept committing first")
                : e;
          }
        }
      }
      if (!over) {
        state = readState();
      }
    } catch (IOException | RuntimeException e) {
      dropLocators();
      if (wasRefused(e)) {
        pending.wereRefused();
      }
      fail(e);
    }
  }

  /** Whether a commit surely did not land, so that its files can be deleted. */
  private boolean wasRefused(Exception failure) {
    try {
      return failure instanceof CleanableFailure && rows.begin().equals(Optional.of(offsets));
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }

  private void show(@Nullable CutCommit cut) throws IOException {
    if (Rebuild.isUnderWay(rows.table())) {
      Rebuild.publish(rows.table(), input, destination.options(), cut == null ? null : cut.cut());
    } else {
      HiddenColumns.show(rows.table(), destination);
    }
  }

  /** Begins a commit, and returns whether the table still has this generation and version. */
  private boolean begin() throws IOException {
    Optional<List<Long>> stored = rows.begin();
    if (StoredOffsets.isLaidOutFor(rows.table(), input)) {
      if (stored.isEmpty()) {
        throw moved();
      }
      offsets = stored.get();
    } else {
      end();
      dropPending();
    }
    return !over;
  }

  private void commitOnce(@Nullable CutCommit cut) throws IOException {
    if (!begin()) {
      return;
    }
    List<Long> to = pending.after(offsets).orElse(null);
    if (to == null) {
      throw moved();
    }
    if (deadLetters != null && pending.owesDeadLetters()) {
      List<Long> reached = deadLetters.begin().orElse(null);
      if (reached == null) {
        throw moved();
      }
      pending.commitDeadLetters(deadLetters, reached, Offsets.furthest(reached, to));
    }
    Map<String, String> properties = new HashMap<>(labels);
    properties.putAll(pending.stage(rows, stagers));
    properties.putAll(EventTimes.after(rows.table(), pending.ranges()));
    rows.finish(offsets, to, properties, cut == null ? null : cut.cut());
    offsets = to;
    newRecords.addAndGet(pending.landed());
    isProven = true;
  }

  /** Has the table's last snapshot name the cut where that matters, and tags it. */
  private void settleAt(CutCommit cut) throws IOException {
    Table table = rows.table();
    List<Long> reached = offsets;
    if (!(cut.isUnsaidIn(table) || cut.lacksTagIn(table)) || !begin()) {
      return;
    }
    boolean isPast =
        StoredCut.of(table).filter(last -> last.number() > cut.cut().number()).isPresent()
            && Offsets.between(end.position(), offsets) > 0;
    if (isPast || !offsets.equals(reached) || Offsets.between(offsets, end.position()) > 0) {
      throw moved();
    }
    if (cut.isUnsaidIn(table)) {
      rows.relabel(cut.cut());
    }
    if (cut.lacksTagIn(table)) {
      CutTags.put(
          table,
          table.currentSnapshot(),
          cut.cut().time(),
          cut.tags(),
          destination.options().upkeep());
    }
  }

  /** The problem of unexpected offsets. If an earlier job caused them, this also fences it. */
  private TableProblem moved() throws IOException {
    rows.fenceEarlierJob();
    return new TableProblem(
        ProblemCode.TABLE_MOVED,
        "Its lake table was rolled back, or another %s is writing it. It goes on from what the table holds. Keep one copy running."
            .formatted(rows.command()));
  }

  /** Why the owner has halted, if it has. */
  public Optional<Problem> problem() {
    return Optional.ofNullable(problem);
  }

  public @Nullable Problem upkeepProblem() {
    return maintenance.stream()
        .map(TableMaintenance::problem)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** The table's state, including what its readers see. */
  public LakeState standing() {
    return afterCommit == null ? state : afterCommit.shown(state);
  }

  /** How many records were committed since the last call. */
  public long takeNewRecords() {
    return newRecords.getAndSet(0);
  }

  /** Waits for a running commit, since that uses the key index's memory. */
  @Override
  public void close() throws IOException {
    end();
    synchronized (this) {
      dropPending();
      dropLocators();
    }
  }

  private void dropLocators() throws IOException {
    rows.close();
    if (deadLetters != null) {
      deadLetters.close();
    }
  }
}
