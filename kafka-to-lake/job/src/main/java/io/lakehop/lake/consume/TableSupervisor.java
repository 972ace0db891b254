package io.lakehop.lake.consume;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.lake.table.Attempt;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.state.LakeState;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one table in one store being written. It begins an {@link Attempt} for each generation and
 * schema version that it commits in, and retries with a backoff when an attempt is refused or
 * halts. So a table's failure restarts only that table. Not thread-safe.
 */
final class TableSupervisor {

  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);
  private static final int MOST_OUTGROWN_AT_ONE_PLACE = 5;

  private final TargetTable.Id id;
  private final Context context;
  private String version = "";
  private String generation = "";
  private Attempt attempt = Attempt.ONLY;
  private int failures;
  private @Nullable Problem lastProblem;
  private @Nullable Feed feed;
  private @Nullable Call<Start> preparing;
  private @Nullable Start reading;
  private @Nullable LakeState refusal;
  private @Nullable Itinerary itinerary;
  private @Nullable CutWalk walk;
  private @Nullable LakeState ownReport;
  private boolean isDirect;
  private boolean isNextDue;
  private final Set<Integer> readToEnd = new HashSet<>();
  private List<Long> outgrownAt = List.of();
  private int outgrownThere;
  private long through;
  private long notBefore;
  private boolean hasRefused;
  private Instant retryAt = Instant.MAX;

  /**
   * Where an attempt begins.
   *
   * @param offsets for each partition; an empty list tells the readers to drop the table
   * @param firstCut the number of the first cut to stop at
   * @param restates whether the first commit must have every row of the feed
   */
  record Start(TargetTable target, List<Long> offsets, long firstCut, boolean restates) {
    Start(TargetTable target, List<Long> offsets) {
      this(target, offsets, 0, false);
    }
  }

  /** Does what {@link TablePreparation#prepare} does. */
  interface Preparer {
    Start prepare(
        TablePreparation.Discovered discovered,
        TargetTable.Id id,
        Attempt attempt,
        @Nullable Itinerary itinerary,
        boolean topicIsDue);
  }

  /**
   * What the supervisors of all tables share.
   *
   * @param reports gives a table's last report on the control topic
   * @param starts takes what the readers are to be given
   * @param bounded whether the run ends at the offsets that the topics had at its start
   */
  record Context(
      Function<TargetTable.Id, Optional<LakeState>> reports,
      Consumer<LakeState> reporter,
      CallPool pool,
      Preparer preparation,
      Consumer<Start> starts,
      LongSupplier attemptIds,
      boolean bounded,
      InstantSource clock) {}

  /**
   * A problem that an earlier job reported stays visible until this job has committed. That job had
   * brought the table {@code through} a cut.
   */
  TableSupervisor(TargetTable.Id id, Context context, long through) {
    this.through = through;
    this.id = id;
    this.context = context;
    this.lastProblem =
        last()
            .filter(report -> report.writer() != null && !report.isAt(LakeState.Stage.WRITING))
            .map(LakeState::problem)
            .filter(problem -> problem.code().isRetryable())
            .orElse(null);
    this.generation = last().map(LakeState::generation).orElse("");
  }

  private Optional<LakeState> last() {
    return context.reports.apply(id);
  }

  /**
   * Begins an attempt if a retry is due, or if {@code found}, the topic's version, has changed and
   * the last attempt has no more to commit.
   */
  void update(String found, Supplier<TablePreparation.Discovered> discovered) {
    boolean isNewVersion =
        walk != null
            ? walk.isOver()
            : !found.equals(version) && !(context.bounded && !version.isEmpty());
    if (preparing != null
        || !(isNewVersion || context.clock.instant().isAfter(retryAt))
        || (context.bounded && !isNewVersion && isSettled())) {
      return;
    }
    TablePreparation.Discovered now = discovered.get();
    Feed next = now.source().feed();
    if (!next.generation().equals(generation)) {
      lastProblem = null;
      failures = 0;
    }
    // A stream that has gained a partition keeps its writers, unless they know its partitions.
    boolean isPlain =
        now.source() instanceof SourceTopic.Events events && !events.stream().isSurveyed();
    if (reading == null || !isPlain || !next.generation().equals(generation)) {
      attempt =
          new Attempt(context.attemptIds.getAsLong(), context.bounded ? 0 : failures, lastProblem);
    }
    version = found;
    generation = next.generation();
    feed = next;
    isNextDue = false;
    readToEnd.clear();
    retryAt = Instant.MAX;
    notBefore = walk == null ? notBefore : walk.next();
    endWalk();
    Attempt begun = attempt;
    Itinerary stops =
        now.routes() != null
            ? new Itinerary(now.routes(), now.source(), id.store(), notBefore, isDirect)
            : null;
    itinerary = stops;
    preparing =
        context.pool.submit(() -> context.preparation.prepare(now, id, begun, stops, isNewVersion));
  }

  /** Follows the attempt. It waits for a preparation only while that is making progress. */
  void poll() throws InterruptedException {
    if (preparing != null) {
      pollPreparation(preparing);
    } else if (reading != null) {
      pollWriter(reading);
    }
    // The owner of an earlier schema version may have overwritten the refusal with its report.
    if (refusal != null && !(hasRefused && last().equals(Optional.of(refusal)))) {
      hasRefused = true;
      context.reporter.accept(refusal);
    }
  }

  /** The steps to send to the readers now. {@code isDue} asks for a commit at the latest cut. */
  List<Steps.Entry> advance(boolean isDue) {
    return walk == null
        ? List.of()
        : walk.advance(isDue).stream()
            .map(step -> new Steps.Entry(id, attempt.id(), step))
            .toList();
  }

  /** The lake table has all changes up to the cut of this number. */
  long through() {
    return walk == null ? through : walk.through();
  }

  /** Takes each of the table's reports. Those of a second copy of the hop may come in between. */
  void heard(LakeState report) {
    LakeState.Writer writer = report.writer();
    if (writer != null && writer.attempt() == attempt.id()) {
      ownReport = report;
      if (walk != null) {
        walk.landed(writer.cut());
      }
    }
  }

  void heard(ReadToEnd end) {
    if (end.attempt() == attempt.id()) {
      readToEnd.addAll(end.partitions());
    }
  }

  private void endWalk() {
    through = through();
    walk = null;
  }

  private void pollPreparation(Call<Start> call) throws InterruptedException {
    if (!call.await(Call.GRACE)) {
      call.stall().ifPresent(this::refuse);
      if (refusal != null && call.waited().compareTo(attempt.patience()) > 0) {
        stop();
        retryLater();
      }
      return;
    }
    preparing = null;
    try {
      reading = call.result();
      refusal = null;
      context.starts.accept(reading);
      if (itinerary != null) {
        through = holdsWhatWasReported(reading) ? through : 0;
        walk =
            new CutWalk(
                reading.restates ? itinerary::loadedFrom : itinerary::from,
                reading.target.feed(),
                reading.firstCut,
                through);
      }
    } catch (TableProblem refused) {
      Problem problem = refused.problem();
      stop();
      refuse(problem);
      retryLater();
      // Only a person can fix a problem that is not retryable, so check for that rarely.
      retryAt =
          problem.code().isRetryable() ? retryAt : context.clock.instant().plus(LONGEST_PAUSE);
    }
  }

  /** A table that was rolled back, or is built again, no longer has the changes that it had. */
  private boolean holdsWhatWasReported(Start start) {
    return last()
        .filter(
            report ->
                report.generation().equals(start.target.feed().generation())
                    && Offsets.between(start.offsets, report.offsets()) == 0)
        .isPresent();
  }

  private void pollWriter(Start start) {
    LakeState report =
        Optional.ofNullable(ownReport)
            .filter(sent -> sent.writer() != null && sent.writer().attempt() == attempt.id())
            .orElse(null);
    if (report == null) {
      return;
    }

    if (report.isAt(LakeState.Stage.HALTED)
        && report.problem() == null
        && mayBeOutgrown(start, report)) {
      stop();
      lastProblem = Attempt.OUTGROWN;
      isNextDue = true;
      retryAt = Instant.MIN;
    } else if (report.isAt(LakeState.Stage.HALTED)) {
      stop();
      lastProblem = requireNonNullElse(report.problem(), Attempt.REPLACED);
      ProblemCode code = lastProblem.code();
      // The cure for a table that is stuck at an earlier cut may be the generation that follows it.
      isDirect = !code.isRetryable() || code.needsResync();
      isNextDue =
          itinerary != null && isDirect && !start.target.feed().hasShapeOf(requireNonNull(feed));
      if (code.isRetryable() || isNextDue) {
        retryLater();
      } else {
        lastProblem = null;
      }
    } else if (report.isAt(LakeState.Stage.WRITING) && (failures > 0 || lastProblem != null)) {
      failures = 0;
      lastProblem = null;
      isDirect = false;
      if (walk == null && attempt.rate() > 0) {
        attempt = attempt.proven();
        context.starts.accept(new Start(start.target.in(attempt), start.offsets));
      }
    }
  }

  private static boolean followsRecords(Start start) {
    StreamConfig stream = start.target.stream();
    return stream != null && stream.followsRecords();
  }

  /** A table that gets no further has some other reason to end its attempts. */
  private boolean mayBeOutgrown(Start start, LakeState report) {
    outgrownThere = report.offsets().equals(outgrownAt) ? outgrownThere + 1 : 1;
    outgrownAt = report.offsets();
    return followsRecords(start) && outgrownThere <= MOST_OUTGROWN_AT_ONE_PLACE;
  }

  private void refuse(Problem problem) {
    Feed refused = requireNonNull(feed);
    LakeState last = last().orElse(null);
    refusal =
        last != null
            ? last.blockedIn(refused, problem)
            : LakeState.blocked(
                    id.table(), id.store(), refused.generation(), refused.firstOffsets(), problem)
                .ofHistory(id.target().isHistory());
  }

  private void retryLater() {
    retryAt = context.clock.instant().plus(Attempt.backoff(failures++, LONGEST_PAUSE));
  }

  boolean isOutgrown() {
    return isNextDue && Attempt.OUTGROWN.equals(lastProblem);
  }

  /** Whether a bounded run has either sent the table's last step or used up its tries. */
  boolean isSettled() {
    Problem problem = refusal == null ? null : refusal.problem();
    return preparing == null
        && !isNextDue
        && (reading == null
            || !followsRecords(reading)
            || readToEnd.size() == reading.offsets.size())
        && (walk == null || walk.hasSentAll())
        && (problem == null
            || !Attempt.mayPassSoon(problem)
            || failures >= Attempt.TRIES_BEFORE_ENDING);
  }

  /** Tells the readers to drop the table. */
  void stop() {
    endWalk();
    if (preparing != null) {
      preparing.abandon();
      preparing = null;
    }
    if (reading != null) {
      context.starts.accept(new Start(reading.target, List.of()));
      reading = null;
    }
  }
}
