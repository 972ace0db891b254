package io.lakehop.kafka.control;

import io.lakehop.kafka.control.ControlState.Dated;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.CutRequest;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.ResumePoint;
import io.lakehop.model.state.TableState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How far hop 1 has come on one server, and what the jobs say of themselves on its control topic.
 *
 * <p>Hop 1 writes a mark after the states that it vouches for, so the table states that were read
 * are never older than the mark here.
 */
public final class ServerState {
  private final @Nullable String name;
  private final Function<TableState, Optional<TableState>> shown;
  private final Map<Heartbeat.Hop, Dated<Heartbeat>> heartbeats =
      new EnumMap<>(Heartbeat.Hop.class);
  private final Map<Heartbeat.Hop, Dated<JobState>> jobs = new EnumMap<>(Heartbeat.Hop.class);
  private final Map<TableName, TableState> atMark = new HashMap<>();
  private final List<TableState> sinceMark = new ArrayList<>();
  private @Nullable ResumePoint resumePoint;
  private @Nullable Dated<Mark> mark;
  private @Nullable CutRequest cutRequest;
  private @Nullable Consumer<Cut> cutListener;

  /** {@code shown} gives a stored state as readers are to see it, if they are to see it. */
  ServerState(@Nullable String name, Function<TableState, Optional<TableState>> shown) {
    this.name = name;
    this.shown = shown;
  }

  /** Its key in {@code mysql.servers}. Null for the pipeline's own control topic. */
  public @Nullable String name() {
    return name;
  }

  void accept(ControlRecord record, Instant writtenAt) {
    if (record instanceof TableState state) {
      sinceMark.add(state);
    } else if (record instanceof Heartbeat beat) {
      heartbeats.put(beat.hop(), new Dated<>(beat, writtenAt));
    } else if (record instanceof JobState job) {
      jobs.put(job.hop(), new Dated<>(job, writtenAt));
    } else if (record instanceof ResumePoint point) {
      resumePoint = point;
    } else if (record instanceof CutRequest request) {
      cutRequest = request;
    } else if (record instanceof Mark latest) {
      mark = new Dated<>(latest, writtenAt);
      sinceMark.forEach(state -> atMark.put(state.table(), state));
      sinceMark.clear();
      if (cutListener != null) {
        lastCut().ifPresent(cutListener);
      }
    }
  }

  void forget(TableName table) {
    atMark.remove(table);
    sinceMark.removeIf(state -> state.table().equals(table));
  }

  /** The cut of the last mark. A table's state counts only once the mark after it has arrived. */
  public Optional<Cut> lastCut() {
    if (mark == null) {
      return Optional.empty();
    }
    Map<TableName, TableState> states = new HashMap<>(atMark);
    // A hop 1 that ends by blocking its tables sends no mark, and compaction then drops their
    // earlier states.
    sinceMark.stream()
        .filter(state -> state.phase() == TableState.Phase.BLOCKED)
        .forEach(state -> states.putIfAbsent(state.table(), state));
    states.values().removeIf(state -> shown.apply(state).isEmpty());
    states.replaceAll((table, state) -> shown.apply(state).orElseThrow());
    return Optional.of(new Cut(mark.record(), mark.at().toEpochMilli(), states));
  }

  /** Passes on each cut that is read from now on. */
  public void onCut(Consumer<Cut> listener) {
    cutListener = listener;
  }

  boolean hasCutListener() {
    return cutListener != null;
  }

  /** The latest request for a cut, whether or not hop 1 has answered it. */
  public Optional<CutRequest> cutRequest() {
    return Optional.ofNullable(cutRequest);
  }

  public Optional<ResumePoint> resumePoint() {
    return Optional.ofNullable(resumePoint);
  }

  public Optional<Mark> mark() {
    return Optional.ofNullable(mark).map(Dated::record);
  }

  /** When hop 1 last committed. */
  public Optional<Instant> markWrittenAt() {
    return Optional.ofNullable(mark).map(Dated::at);
  }

  /** When a hop last sent a heartbeat. */
  public Optional<Instant> heardAt(Heartbeat.Hop hop) {
    return lastHeartbeat(hop).map(Dated::at);
  }

  public Optional<Dated<Heartbeat>> lastHeartbeat(Heartbeat.Hop hop) {
    return Optional.ofNullable(heartbeats.get(hop));
  }

  public Optional<Dated<JobState>> job(Heartbeat.Hop hop) {
    return Optional.ofNullable(jobs.get(hop));
  }

  /** Whether a hop has failed, and has not recovered since. */
  public boolean hasFailed(Heartbeat.Hop hop) {
    return job(hop).filter(last -> last.record().phase() == JobState.Phase.FAILED).isPresent();
  }
}
