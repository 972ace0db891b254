package io.lakehop.cdc.capture;

import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.mask.ColumnRuleCheck;
import io.lakehop.cdc.mask.RenamedColumnGuard;
import io.lakehop.cdc.progress.JobHealth;
import io.lakehop.cdc.progress.MarkTracker;
import io.lakehop.cdc.table.SnapshotScheduler;
import io.lakehop.cdc.table.TableTopics;
import io.lakehop.cdc.unlogged.IndexFolder;
import io.lakehop.cdc.unlogged.RowIndexes;
import io.lakehop.cdc.unlogged.UnloggedChanges;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.kafka.control.ServerRoster;
import io.lakehop.kafka.publish.CutWriter;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.ResumePoint;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.mysql.binlog.BinlogDecoder;
import io.lakehop.mysql.binlog.BinlogStream;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.ddl.TableSet;
import io.lakehop.mysql.encode.ServerText;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.server.ReplicaStatus;
import io.lakehop.mysql.server.ResumePlan;
import io.lakehop.mysql.snapshot.SessionPool;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hop 1, as plain Java: one thread takes the binlog's events and the snapshots' rows, and puts them
 * in the one order that Kafka then holds.
 *
 * <p>It commits only between MySQL transactions, together with the position to resume from, which
 * gives exactly-once delivery. It keeps no other state: it starts by fencing its predecessor and
 * reading the control topic.
 */
public final class Capture implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Capture.class);
  private static final long SLICE = Duration.ofMillis(20).toNanos();

  private static final long HOST_CHECKS = Duration.ofSeconds(30).toNanos();
  private static final long IDLE_COMMITS = Duration.ofSeconds(1).toNanos();

  private final Config config;
  private final KafkaClients clients;
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final Semaphore wakeups = new Semaphore(0);
  private final KafkaTransaction transaction;
  private final ControlLog log;
  private final MySqlSession session;
  private final TableRegistry tables;
  private final SessionPool sessions;
  private final SnapshotScheduler snapshots;
  private final RowIndexes indexes;
  private final UnloggedChanges unlogged;
  private final HeldTables held;
  private final MarkTracker marks;
  private final CutSchedule cuts;

  private final ReplicaStatus replicaStatus;
  private final TopicErasure erasure;
  private final @Nullable BinlogPosition goal;
  private final BinlogDecoder decoder;
  private final BinlogStream stream;
  private final long longestTransaction;
  private final JobHealth health;
  private final BinlogPosition began;
  private long workInTransaction;
  private @Nullable ResumePoint committed;
  private long hostCheckedAt = System.nanoTime();
  private long committedAt = System.nanoTime() - IDLE_COMMITS;

  /** The cause of a failure that says that a later copy of hop 1 has taken over. */
  public static final class Replaced extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /**
   * Connects and resumes.
   *
   * @param untilCaughtUp whether to finish once all that MySQL holds now is in Kafka
   * @param scratch a local folder for temporary files
   * @param cache a local folder for the row indexes, which should outlast the job
   * @param submittedAt when the job was submitted, in epoch milliseconds. The job refuses to start
   *     if a copy that was submitted later is running
   */
  public Capture(Config config, boolean untilCaughtUp, Path scratch, Path cache, long submittedAt) {
    this.config = config;
    this.clients = new KafkaClients(config);
    this.health = new JobHealth(config.requireMysql(), submittedAt);
    this.longestTransaction = clients.transactionTimeout().toNanos() / 10 * 9;
    try {
      this.session = own(MySqlSession.open(config.requireMysql())).withNetworkTimeout();

      Topics topics = own(new Topics(config));
      long serverId = config.requireMysql().serverIdFor(config.name(), topics.ensureControl().id());
      this.log = own(ControlLog.ofOneServer(clients));
      yieldToLaterCopy(submittedAt);
      own(new HeartbeatSender(clients, health::beat));
      this.transaction = own(new KafkaTransaction(clients));
      ServerRoster.announce(clients, log.refresh(), List.of());
      Removals.serve(log, transaction);
      ResumePlan resumption = ResumePlan.find(config, session, log.own().resumePoint());

      ResumePoint start = resumption.start();
      this.began = start.position();
      this.replicaStatus = new ReplicaStatus(session, config.requireMysql());
      this.marks = new MarkTracker(session, replicaStatus, log.own().mark());
      this.goal = untilCaughtUp ? marks.end() : null;
      this.erasure = own(new TopicErasure(config, transaction, log));
      InformationSchema catalog = new InformationSchema(session, config);
      ColumnRuleCheck.run(config, catalog, log);
      RenamedColumnGuard guard = new RenamedColumnGuard(config, log, catalog);
      TableTopics tableTopics = new TableTopics(config, topics, transaction, log);
      this.tables =
          new TableRegistry(
              config, session, catalog, tableTopics, guard, marks, transaction, this::position);
      this.cuts =
          new CutSchedule(
              new CutWriter(transaction, log, topics.ensureCuts().orElse(null)), marks, tables);

      this.sessions = new SessionPool(config.requireMysql(), start.server());
      this.snapshots =
          own(
              new SnapshotScheduler(
                  config, sessions, catalog, transaction, tables.lifecycle(), scratch, this::wake));
      this.indexes =
          own(
              new RowIndexes(
                  tables.related(),
                  new IndexFolder(cache, config.name(), scratch),
                  clients,
                  transaction,
                  !catalog.logsCascades(),
                  this::wake));
      this.unlogged =
          new UnloggedChanges(tables.related(), indexes, tableTopics, snapshots, marks.times());
      resume(resumption);
      RowPublisher rows =
          new RowPublisher(config.requireMysql(), new ServerText(session), tables, unlogged);
      this.held = new HeldTables(rows, indexes, marks.times(), resumption);
      indexes.start();
      DdlHandler ddl =
          new DdlHandler(config, catalog, tables, tables.lifecycle(), guard, transaction);
      this.decoder =
          new BinlogDecoder(
              start, new ChangePublisher(rows, held, ddl, marks, cuts, this::position));
      this.stream =
          own(new BinlogStream(config.requireMysql(), serverId, start.position(), this::wake));
    } catch (RuntimeException e) {
      close();
      throw explained(e);
    }
  }

  private void yieldToLaterCopy(long submittedAt) {
    log.awaitTopic();
    if (log.hasCaptureAfter(submittedAt)) {
      throw LakehopException.setup(
          "Another cdc-to-kafka with the same pipeline name, which was started later, has taken over. Nothing is lost. Keep one copy of each hop running.",
          new Replaced());
    }
  }

  private void resume(ResumePlan resumption) {
    if (resumption.kind() != ResumePlan.Kind.SAME_PLACE) {
      LOG.warn("{}", resumption.news());
    }
    tables.start(log, resumption);
    replicaStatus
        .refusal(marks.replication())
        .or(replicaStatus::filterRefusal)
        .ifPresent(why -> refuse(why, resumption.start()));
    if (resumption.kind() == ResumePlan.Kind.SAME_PLACE && marks.hasAppliedUnlogged()) {
      tables.rowsUnknown(
          TableSet.ALL, began, "MySQL applied changes as a replica that it may not have logged");
    }
    serveRequests(began);
  }

  /** An accepted request is written again without its keys, which would else stay for good. */
  private void serveRequests(BinlogPosition position) {
    for (ResyncRequest request : log.openRequests()) {
      if (tables.serve(request, position) && !request.keys().isEmpty()) {
        transaction.send(new ResyncRequest(request.table(), request.id(), request.rebuild()));
      }
    }
  }

  private <T extends AutoCloseable> T own(T resource) {
    resources.push(resource);
    return resource;
  }

  /** The tables are restored before there is a decoder. */
  private BinlogPosition position() {
    return decoder == null ? began : decoder.position();
  }

  private void wake() {
    if (wakeups.availablePermits() == 0) {
      wakeups.release();
    }
  }

  /** Works for a moment. It returns false once the goal, if there is one, is committed. */
  public boolean step() throws InterruptedException {
    try {
      health.beginStep(stream);
      wakeups.drainPermits();
      long start = System.nanoTime();
      boolean busy = followBinlog();
      // A step that took long was waiting, as in an outage, so it counts for a second at most.
      workInTransaction =
          decoder.isBetweenTransactions() || !transaction.isOpen()
              ? 0
              : workInTransaction + (busy ? Math.min(System.nanoTime() - start, IDLE_COMMITS) : 0);
      if (workInTransaction > longestTransaction) {
        throw LakehopException.setup(
            "The MySQL transaction at %s is too large to reach Kafka within the transaction timeout. Nothing is lost. Raise transaction.timeout.ms in kafka.properties, and the brokers' transaction.max.timeout.ms, and start again."
                .formatted(position()));
      }
      if (decoder.isBetweenTransactions()) {
        tables.review(position(), this::renewSession);
        tables.catchUp(decoder, marks.isNearEnd(position()));
        busy |= held.catchUp(position());
        busy |= snapshots.merge(tables.all(), position(), marks.times());
        if (marks.isNearEnd(position())) {
          snapshots.start(tables.all(), decoder, cause -> goal != null && goal.hasReached(cause));
        }
        busy |= unlogged.step(decoder, marks.isNearEnd(position()));
        boolean finished = hasReachedGoal();
        if (finished
            || System.nanoTime() - committedAt
                > (transaction.isOpen() ? cuts.pause(busy) : IDLE_COMMITS)) {
          health
              .jobState(log, !position().equals(began) || marks.isNearEnd(position()), finished)
              .ifPresent(transaction::send);
          commit();
        }
        if (finished) {
          return false;
        }
      }
      if (!busy) {
        wakeups.tryAcquire(50, TimeUnit.MILLISECONDS);
      }
      return true;
    } catch (KafkaException | UncheckedIOException e) {
      throw explained(e);
    }
  }

  /**
   * Whether a table was removed, which takes a new start. Kafka's producer goes on asking for a
   * topic that it has written to, and would have the broker create it again.
   */
  public boolean mustStartAgain() {
    return !transaction.isOpen() && !log.removals().isEmpty();
  }

  /** Runs past its time slice to the end of a transaction, or snapshots would never get a turn. */
  private boolean followBinlog() {
    long start = System.nanoTime();
    boolean any = false;
    for (byte[] event = nextEvent(); event != null; event = nextEvent()) {
      any = true;
      decoder.accept(event);
      if (System.nanoTime() - start > (decoder.isBetweenTransactions() ? SLICE : 10 * SLICE)) {
        break;
      }
    }
    return any;
  }

  private byte @Nullable [] nextEvent() {
    try {
      return stream.poll();
    } catch (LakehopException e) {
      if (e.fault() != LakehopException.Fault.OUTAGE) {
        checkBinlogIsKept(e);
      }
      throw e;
    }
  }

  /** Fails the job if the binlog is gone from where it was being read. The next start recovers. */
  private void checkBinlogIsKept(Throwable sign) {
    ResumePoint point = decoder.resumePoint();
    List<BinlogPosition> files = session.binlogFiles();
    if (!ResumePlan.isStillOn(config.requireMysql(), session, point)) {
      throw LakehopException.outage(
          ProblemCode.MYSQL_AWAY,
          "MySQL at %s has purged or reset its binlog at %s, where it was being read. It now begins with %s."
              .formatted(config.requireMysql().address(), point.position(), files.get(0).file()),
          sign);
    }
  }

  private boolean hasReachedGoal() {
    return goal != null
        && position().hasReached(goal)
        && marks.isSourceTimeSettled()
        && !tables.hasWorkPutOff()
        && !unlogged.isBusy()
        && tables.all().stream().noneMatch(table -> table.owesRowsFrom(goal));
  }

  private void commit() {
    marks.sample();
    if (!marks.end().hasReached(position())) {
      checkBinlogIsKept(new IllegalStateException("It ends at " + marks.end()));
    }
    replicaStatus.refusal(marks.replication()).ifPresent(why -> refuse(why, decoder.resumePoint()));
    cuts.cut(position());
    commit(decoder.resumePoint());
    if (erasure.run(tables.all())) {
      cuts.cut(position());
      commit(decoder.resumePoint());
    }
    if (committedAt - hostCheckedAt > HOST_CHECKS) {
      renewSession();
    }
    log.follow();

    serveRequests(position());
    log.own().cutRequest().ifPresent(cuts::ask);
    log.own()
        .lastHeartbeat(Heartbeat.Hop.KAFKA_TO_LAKE)
        .map(beat -> beat.record().paceMillis())
        .ifPresent(cuts::keepUpWith);
  }

  private void commit(ResumePoint point) {
    if (!point.equals(committed)) {
      transaction.send(point);
    }
    transaction.commit();
    indexes.committed();
    committed = point;
    committedAt = System.nanoTime();
  }

  /**
   * Ends the job. If the server hides changes, all tables are blocked first, so that a later start
   * reads them again.
   */
  private void refuse(ReplicaStatus.Refusal refusal, ResumePoint point) {
    if (refusal.hidesChanges()) {
      Event hidden =
          new Event.Obstructed(new Problem(ProblemCode.HIDDEN_CHANGES, refusal.why()), false);
      tables.all().forEach(table -> tables.lifecycle().fire(table, hidden));
      cuts.sendStates();
      commit(point);
    }
    throw LakehopException.setup(refusal.why());
  }

  private void renewSession() {
    hostCheckedAt = System.nanoTime();
    sessions.renew(session);
  }

  private RuntimeException explained(RuntimeException failure) {
    if (failure instanceof UncheckedIOException) {
      return LakehopException.outage(
          ProblemCode.LOCAL_DISK_FAILED,
          "Hop 1's local files can't be written or read (%s). Nothing is lost. Make room in state-dir, or in Flink's io.tmp.dirs."
              .formatted(Causes.summary(failure)),
          failure);
    }
    return failure instanceof KafkaException ? clients.explain(failure) : failure;
  }

  @Override
  public void close() {
    while (!resources.isEmpty()) {
      try {
        resources.pop().close();
      } catch (Exception e) {
        LOG.warn("Could not close cleanly", e);
      }
    }
  }
}
