package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.lifecycle.Action;
import io.lakehop.cdc.lifecycle.Driver;
import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.lifecycle.LifecycleState;
import io.lakehop.cdc.lifecycle.Query;
import io.lakehop.cdc.lifecycle.Reload;
import io.lakehop.cdc.progress.RecordTimes;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.OwedWork;
import io.lakehop.mysql.schema.TableDefinition;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the job's events through {@code Lifecycle}, and carries out the actions on MySQL, Kafka and
 * the {@link CapturedTable}. It is the only way by which a table's lifecycle state changes.
 */
public final class LifecycleRunner {
  private static final Logger LOG = LoggerFactory.getLogger(LifecycleRunner.class);
  private static final long LOCK_RETRY_PAUSE = Duration.ofSeconds(3).toNanos();

  private final DefinitionReader definitions;
  private final TableTopics topics;
  private final RecentTruncates truncates;
  private final ForeignKeyCache foreignKeys;
  private final RecordTimes times;
  private final Set<CapturedTable> locked = new LinkedHashSet<>();
  private long retryAt = System.nanoTime();
  private long breaks;

  public LifecycleRunner(
      DefinitionReader definitions,
      TableTopics topics,
      RecentTruncates truncates,
      ForeignKeyCache foreignKeys,
      RecordTimes times) {
    this.definitions = definitions;
    this.topics = topics;
    this.truncates = truncates;
    this.foreignKeys = foreignKeys;
    this.times = times;
  }

  public void fire(CapturedTable table, Event event) {
    new TableDriver(table, null).fire(event);
  }

  /** Fires an event that is about a definition, which the lifecycle may have the table adopt. */
  public void fire(CapturedTable table, Event event, @Nullable TableDefinition definition) {
    new TableDriver(table, definition).fire(event);
  }

  /** Fires an ALTER, with the JSON values of its new columns by their ids. */
  public void fire(
      CapturedTable table,
      Event.Altered event,
      TableDefinition definition,
      Map<Integer, String> defaults) {
    TableDriver driver = new TableDriver(table, definition);
    driver.defaults = defaults;
    driver.fire(event);
  }

  /** Tries one locked table again, if it is time. A try can hold all tables up for a second. */
  public void retryLocked() {
    if (!locked.isEmpty() && System.nanoTime() - retryAt >= 0) {
      fire(locked.iterator().next(), new Event.LockRetryDue());
    }
  }

  /** Counts the changes of any table's phase, generation or schema. */
  public long breaks() {
    return breaks;
  }

  public boolean hasLockedTables() {
    return !locked.isEmpty();
  }

  /** Drives one table through one event. */
  private final class TableDriver implements Driver {
    private final CapturedTable table;
    private final @Nullable TableSchema schemaBefore;
    private final boolean wasFlowing;
    private @Nullable TableDefinition definition;
    private Map<Integer, String> defaults = Map.of();

    TableDriver(CapturedTable table, @Nullable TableDefinition definition) {
      this.table = table;
      this.schemaBefore = table.schema();
      this.wasFlowing = table.phase().isFlowing();
      this.definition = definition;
    }

    @Override
    public LifecycleState state() {
      Snapshot snapshot = table.snapshot();
      return table
          .lifecycle()
          .withSnapshot(snapshot == null ? LifecycleState.Progress.NONE : snapshot.progress());
    }

    @Override
    public void store(LifecycleState state) {
      table.setLifecycle(state);
      if (state.deferred() == null) {
        locked.remove(table);
      }
    }

    @Override
    public void perform(Action action) {
      if (action instanceof Action.Task task) {
        task(task).run();
      } else if (action instanceof Action.EnterPhase enter) {
        LOG.info(
            "{} is {}{}",
            table.name(),
            enter.phase(),
            enter.note() == null ? "" : ": " + enter.note());
        table.endWork(enter.phase());
        breaks++;
      } else if (action instanceof Action.StartSnapshot start) {
        table.startSnapshot(start);
        if (table.topic().mode() == Mode.CHANGELOG && table.rows().areForgotten()) {
          table.rows().begin(topics.endsOf(table), wasFlowing && table.topic().isLoaded());
        }
      } else if (action instanceof Action.StartFill fill) {
        table
            .pending()
            .fill(
                requireNonNull(table.schema()).version(),
                new OwedWork.Moment(fill.cause(), times.reached()));
      } else if (action instanceof Action.SendGap gap) {
        List<Header> headers = table.headers(Operation.GAP, gap.position(), times.ofRead());
        sendKeyless(RowHeaders.withBefore(headers, RowHeaders.gapCause(gap.explanation())));
      } else if (action instanceof Action.SendTruncate truncate) {
        sendKeyless(table.headers(Operation.TRUNCATE, truncate.position(), times.ofChange()));
        table.rows().begin(topics.endsOf(table), false);
      } else if (action instanceof Action.DeleteSentKeys delete) {
        truncates.deleteSentKeys(
            table, table.headers(Operation.DELETE, delete.position(), times.ofChange()));
      } else {
        throw new AssertionError(action);
      }
    }

    /** A switch expression, so that the compiler finds a task that is not carried out. */
    private Runnable task(Action.Task task) {
      return switch (task) {
        case MOVE_POSITIONS -> table::movePositions;
        case ADOPT_DEFINITION -> this::adoptDefinition;
        case BEGIN_BACKFILL ->
            () -> table.topic().beginBackfill(requireNonNull(schemaBefore).version());
        case FORGET_ROWS -> table.rows()::forget;
        case START_GENERATION -> this::startGeneration;
        case PAUSE_SNAPSHOT -> table::pauseSnapshot;
        case RESTART_SNAPSHOT -> table::restartSnapshot;
        case RESET_SWEEP -> () -> requireNonNull(table.snapshot()).startOffsets = List.of();
        case END_REST -> table::endRest;
        case FINISH_SNAPSHOT -> () -> table.finishSnapshot(false);
        case FINISH_SNAPSHOT_BEFORE_REPEAT -> () -> table.finishSnapshot(true);
        case RETRY_LATER -> this::retryLater;
      };
    }

    private void sendKeyless(List<Header> headers) {
      table.topic().send(0, null, null, headers);
    }

    private void adoptDefinition() {
      breaks++;
      topics.define(table, requireNonNull(definition));
      table.rows().addDefaults(defaults);
    }

    private void startGeneration() {
      breaks++;
      // The sweep's deletes must be no older than the TRUNCATE.
      table.topic().startGeneration(times.ofChange());
      truncates.remember(table);
    }

    private void retryLater() {
      locked.add(table);
      retryAt = System.nanoTime() + LOCK_RETRY_PAUSE;
    }

    @Override
    public Event.TopicReopened reopenTopic(Query.ReopenTopic query) {
      try {
        boolean exists = topics.reopen(table);
        if (exists) {
          definitions.checkStillConcealed(requireNonNull(table.schema()));
        }
        return new Event.TopicReopened(query, exists, null);
      } catch (TableProblem problem) {
        return new Event.TopicReopened(query, true, problem.problem());
      }
    }

    @Override
    public Event.Answer describe(Reload reload) {
      table.schemaCheck = null;
      Event.Answer answer = definitions.describe(table, reload, found -> definition = found);
      if (!(answer instanceof Event.Unfit unfit && unfit.retry() != null)) {
        foreignKeys.recheck(table.name());
      }
      return answer;
    }

    @Override
    public Event.ChangelogInspected inspectChangelog(Query.InspectChangelog query) {
      return definitions.inspectChangelog(table.name(), query);
    }

    @Override
    public Event.Answer inspectSwap(BinlogPosition position) {
      return definitions.inspectSwap(table, position, found -> definition = found);
    }

    @Override
    public long estimateRows() {
      return definitions.estimateRows(table.name());
    }

    @Override
    public Event.Answer openFeed(Query.OpenFeed query) {
      try {
        breaks++;
        boolean continued =
            topics.open(table, requireNonNull(definition), query.mayContinue(), times.reached());
        return new Event.FeedOpened(
            query, continued, LifecycleState.FeedState.of(table.topic().feed()));
      } catch (TableProblem problem) {
        return new Event.Refused(problem.problem());
      }
    }

    @Override
    public Event.Emptied markEmpty(BinlogPosition position) {
      table.uncheckedKeys().clear();
      table.topic().finishLoad();
      return new Event.Emptied(
          position, table.topic().feed().firstOffsets().stream().anyMatch(offset -> offset > 0));
    }
  }
}
