package io.lakehop.cdc.capture;

import io.lakehop.cdc.mask.ColumnRuleCheck;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.ResumePoint;
import io.lakehop.mysql.binlog.BinlogDecoder;
import io.lakehop.mysql.binlog.BinlogStream;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.ddl.TableSet;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.server.ReplicaStatus;
import io.lakehop.mysql.server.ResumePlan;
import io.lakehop.mysql.snapshot.SessionPool;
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
 * Hop 1, as plain Java: one thread takes the binlog's events and the readers' pieces, in the one
 * order that Kafka then holds.
 *
 * <p>It commits only between MySQL transactions, with the place to resume. It keeps no other state:
 * it starts by fencing its predecessor and reading the control topic.
 */
public final class Capture implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Capture.class);
  private static final long SLICE = Duration.ofMillis(20).toNanos();
  private static final long BUSY_COMMITS = Duration.ofMillis(400).toNanos();
  private static final long HOST_CHECKS = Duration.ofSeconds(30).toNanos();
  private static final long IDLE_COMMITS = Duration.ofSeconds(1).toNanos();

  private final Config config;
  private final KafkaClients clients;
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final Semaphore news = new Semaphore(0);
  private final KafkaTransaction transaction;
  private final ControlLog log;
  private final MySqlSession session;

  private final Tables tables;
  private final SessionPool sessions;
  private final Reads reads;
  private final Marks marks;
  private final ReplicaStatus replicaStatus;
  private final TopicErasure erasure;
  private final @Nullable BinlogPosition goal;
  private final BinlogDecoder decoder;
  private final BinlogStream stream;
  private final long longestTransaction;
  private final JobHealth vitals;
  private final BinlogPosition began;
  private long workInTransaction;
  private @Nullable ResumePoint committed;
  private long hostCheckedAt = System.nanoTime();
  private long committedAt = System.nanoTime() - IDLE_COMMITS;

  /**
   * Connects and resumes.
   *
   * @param untilCaughtUp whether to finish once all that MySQL holds now is in Kafka
   * @param scratch a local folder for temporary files
   * @param submittedAt that of its job, in epoch milliseconds. It gives way to a later one that is
   *     running
   */
  public Capture(Config config, boolean untilCaughtUp, Path scratch, long submittedAt) {
    this.config = config;
    this.clients = new KafkaClients(config);
    this.vitals = new JobHealth(config.requireMysql(), submittedAt);
    this.longestTransaction = clients.transactionTimeout().toNanos() / 10 * 9;
    try {
      this.session = own(MySqlSession.open(config.requireMysql())).impatient();

      Topics topics = own(new Topics(config));
      long serverId = config.requireMysql().serverIdFor(config.name(), topics.ensureControl().id());
      this.log = own(new ControlLog(clients));
      log.awaitTopic();
      if (log.hasCaptureAfter(submittedAt)) {
        throw LakehopException.setup(
            "Another cdc-to-kafka with the same pipeline name, which was started later, has taken over. Nothing is lost. Keep one copy of each hop running.");
      }
      own(new HeartbeatSender(clients, vitals::beat));
      this.transaction = own(new KafkaTransaction(clients));
      log.refresh();
      ResumePlan resumption = ResumePlan.find(config, session, log.resumePoint());
      if (resumption.kind() != ResumePlan.Kind.SAME_PLACE) {
        LOG.warn("{}", resumption.news());
      }
      ResumePoint start = resumption.start();
      this.began = start.position();
      this.replicaStatus = new ReplicaStatus(session, config.requireMysql());
      this.marks = new Marks(session, replicaStatus, log.mark());
      this.goal = untilCaughtUp ? marks.end() : null;
      this.erasure = own(new TopicErasure(config, transaction, log));
      InformationSchema catalog = new InformationSchema(session, config);
      ColumnRuleCheck.run(config, catalog, log);
      this.tables = new Tables(config, session, catalog, topics, transaction, log, marks);
      this.sessions = new SessionPool(config.requireMysql(), start.server());
      this.reads = own(new Reads(config, sessions, catalog, transaction, scratch, this::wake));
      tables.start(log, resumption);
      replicaStatus
          .refusal(marks.replication())
          .or(replicaStatus::filterRefusal)
          .ifPresent(why -> refuse(why, start));
      if (resumption.kind() == ResumePlan.Kind.SAME_PLACE && marks.hasAppliedUnlogged()) {
        tables.rowsUnknown(
            TableSet.ALL,
            start.position(),
            "MySQL applied changes as a replica that it may not have logged");
      }
      log.openRequests().forEach(request -> tables.serve(request, start.position()));
      this.decoder =
          new BinlogDecoder(
              start,
              new Changes(
                  config,
                  session,
                  catalog,
                  tables,
                  marks,
                  this::position,
                  log.mark().filter(last -> last.bytesBehind() > 0).isPresent()));
      this.stream =
          own(new BinlogStream(config.requireMysql(), serverId, start.position(), this::wake));
    } catch (RuntimeException e) {
      close();
      throw explained(e);
    }
  }

  private <T extends AutoCloseable> T own(T resource) {
    resources.push(resource);
    return resource;
  }

  private BinlogPosition position() {
    return decoder.position();
  }

  private void wake() {
    if (news.availablePermits() == 0) {
      news.release();
    }
  }

  /** Works for a moment. It returns false once the goal, if there is one, is committed. */
  public boolean step() throws InterruptedException {
    try {
      vitals.beginStep(stream);
      news.drainPermits();
      long start = System.nanoTime();
      boolean busy = followBinlog();
      // A step that took long was waiting, as in an outage.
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
        busy |= reads.merge(tables.all(), position(), marks.times());
        if (marks.isNearEnd(position())) {
          reads.start(tables.all(), decoder, cause -> goal != null && goal.hasReached(cause));
        }
        boolean finished = hasReachedGoal();
        if (finished
            || System.nanoTime() - committedAt
                > (transaction.isOpen() ? BUSY_COMMITS : IDLE_COMMITS)) {
          vitals
              .news(log, !position().equals(began) || marks.isNearEnd(position()), finished)
              .ifPresent(transaction::send);
          commit();
        }
        if (finished) {
          return false;
        }
      }
      if (!busy) {
        news.tryAcquire(50, TimeUnit.MILLISECONDS);
      }
      return true;
    } catch (KafkaException e) {
      throw explained(e);
    }
  }

  /** Runs on past its slice to the end of a transaction, or reads would never get a turn. */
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

  /** The next start makes up for what is lost. */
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
        && tables.all().stream()
            .filter(
                table ->
                    table.read() != null
                        || table.isInDoubt()
                        || table.uncheckedKeys().stored() != null)
            .noneMatch(table -> table.state().owesRowsFrom(goal));
  }

  private void commit() {
    marks.sample();
    if (!marks.end().hasReached(position())) {
      checkBinlogIsKept(new IllegalStateException("It ends at " + marks.end()));
    }
    replicaStatus.refusal(marks.replication()).ifPresent(why -> refuse(why, decoder.resumePoint()));
    commit(decoder.resumePoint(), marks.next(position()));
    if (erasure.run(tables.all())) {
      commit(decoder.resumePoint(), marks.next(position()));
    }
    if (committedAt - hostCheckedAt > HOST_CHECKS) {
      renewSession();
    }
    log.follow();
    log.openRequests().forEach(request -> tables.serve(request, position()));
  }

  private void commit(ResumePoint point, @Nullable Mark mark) {
    transaction.flush();
    tables.all().forEach(table -> table.publish(transaction));
    if (!point.equals(committed)) {
      transaction.send(point);
    }
    if (mark != null) {
      transaction.send(mark);
    }
    if (transaction.isOpen()) {
      transaction.commit();
    }
    committed = point;
    committedAt = System.nanoTime();
  }

  /** Ends the job. Its tables are left blocked, so a later start makes up for what they missed. */
  private void refuse(ReplicaStatus.Refusal refusal, ResumePoint point) {
    if (refusal.hidesChanges()) {
      tables.all().stream()
          .filter(table -> table.phase().isFlowing())
          .forEach(table -> table.block(new Problem(ProblemCode.HIDDEN_CHANGES, refusal.why())));
      commit(point, null);
    }
    throw LakehopException.setup(refusal.why());
  }

  private void renewSession() {
    hostCheckedAt = System.nanoTime();
    sessions.renew(session);
  }

  private RuntimeException explained(RuntimeException failure) {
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
