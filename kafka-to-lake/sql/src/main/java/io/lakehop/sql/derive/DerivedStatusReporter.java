package io.lakehop.sql.derive;

import static java.util.Objects.requireNonNull;

import io.lakehop.flink.Hop;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.DerivedState;
import io.lakehop.model.text.Output;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports the derived tables' states to the user and, if the config has Kafka, to the control
 * topic. It sends heartbeats only for tables without a job, since a job sends its own.
 */
final class DerivedStatusReporter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DerivedStatusReporter.class);

  private final Consumer<String> progress;
  private final @Nullable ControlLog log;
  private final @Nullable ControlWriter reporter;
  private final @Nullable HeartbeatSender heartbeats;
  private final Map<TableName, DerivedState> idle = new ConcurrentHashMap<>();
  private final Map<TableName, DerivedState> latest = new LinkedHashMap<>();
  private final Map<TableName, String> told = new HashMap<>();

  DerivedStatusReporter(Config config, Consumer<String> progress) {
    this.progress = progress;
    KafkaClients clients = config.kafka() == null ? null : new KafkaClients(config);
    if (clients != null) {
      try (Topics topics = new Topics(config)) {
        topics.ensureControl();
      }
    }
    this.log = clients == null ? null : new ControlLog(clients);
    this.reporter = clients == null ? null : new ControlWriter(clients);
    this.heartbeats =
        clients == null ? null : new HeartbeatSender(clients, () -> List.copyOf(idle.values()));
    if (log != null) {
      log.awaitTopic();
    }
  }

  /** Reads what is new on the control topic, without waiting for a broker that is away. */
  void follow() {
    if (log != null) {
      log.follow();
    }
  }

  Optional<String> request(TableName table) {
    return log == null ? Optional.empty() : log.lastRequest(table);
  }

  DerivedState last(TableName table) {
    return Optional.ofNullable(log)
        .flatMap(known -> known.derived(table))
        .orElse(latest.getOrDefault(table, DerivedState.first(table)));
  }

  /** The last state that this process reported for each table. */
  List<DerivedState> all() {
    return List.copyOf(latest.values());
  }

  void launched(DerivedState state) {
    DerivedState before = idle.remove(state.table());
    latest.put(state.table(), state);
    // A blocked table would print this at each retry.
    if (state.note() != null && (before == null || before.phase() != DerivedState.Phase.BLOCKED)) {
      say(state.table() + " is being computed, because " + state.note() + ".");
    }
  }

  /**
   * Reports a job's first step. {@code isHeldBack} says that one source keeps the others waiting.
   */
  void stepped(DerivedState state, boolean isHeldBack) {
    told.remove(state.table());
    String how = isHeldBack ? " waits for a source that is behind the others" : " is up to date";
    say(state.table() + how + ", with " + Output.count(state.rows(), "row") + ".");
    send(state);
  }

  void willTryAgain(TableName table, Problem problem) {
    say("derive will try " + table + " again: " + problem.message());
    idle.put(table, last(table).troubled(problem));
  }

  void idle(DerivedState state) {
    idle.put(state.table(), state);
    String remark =
        state.phase() == DerivedState.Phase.BLOCKED
            ? Hop.blocked(state.table(), requireNonNull(state.problem()))
            : state.table() + " is waiting, because " + state.note() + ".";
    if (!remark.equals(told.put(state.table(), remark))) {
      say(remark);
    }
    send(state);
  }

  private void say(String line) {
    progress.accept(line.replaceAll("\\p{Cntrl}", "?"));
  }

  private void send(DerivedState state) {
    latest.put(state.table(), state);
    try {
      if (reporter != null) {
        reporter.report(state);
        reporter.flush();
      }
    } catch (LakehopException e) {
      LOG.warn("Kafka has not heard of {}", state.table(), e);
    }
  }

  @Override
  public void close() {
    Quietly.close(heartbeats, reporter, log);
  }
}
