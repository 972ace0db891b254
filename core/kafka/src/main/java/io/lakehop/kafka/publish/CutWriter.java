package io.lakehop.kafka.publish;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.control.ControlState;
import io.lakehop.kafka.protocol.ControlCodec;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.CutRequest;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.TableState;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends the tables' states and the marks that vouch for them, which makes each mark a {@link Cut}.
 * It also copies some cuts to the cuts topic, for a hop 2 that is behind. Not thread-safe.
 */
public final class CutWriter {
  private static final long MOST_MILLIS = Duration.ofMinutes(1).toMillis();
  private static final long MOST_RECORDS = 1_000_000;

  private final KafkaTransaction transaction;
  private final @Nullable String topic;
  private final Map<TableName, TableState> sent = new HashMap<>();
  private final Map<TableName, TableState> kept = new HashMap<>();
  private long number;
  private long time;
  private long lastKept;
  private long keptTime;
  private int changedTables;
  private @Nullable String answered;

  /**
   * Goes on after the log's last cut.
   *
   * @param topic the cuts topic; null if there is none
   */
  public CutWriter(KafkaTransaction transaction, ControlState log, @Nullable String topic) {
    this.transaction = transaction;
    this.topic = topic;
    this.number = log.own().lastCut().map(Cut::number).orElse(0L);
    this.time = log.own().mark().map(Mark::time).orElse(0L);
    this.answered = log.own().mark().map(Mark::link).map(Mark.Link::request).orElse(null);
  }

  /** Whether a quarter hour ends between the last cut and an epoch millisecond. */
  public boolean endsQuarterHour(long next) {
    return time > 0 && Cut.quarterHourOf(next) > time;
  }

  public boolean hasAnswered(CutRequest request) {
    return request.id().equals(answered);
  }

  /** How many tables had changed at the last cut. */
  public int changedTables() {
    return changedTables;
  }

  /** Sends the states that have changed. They are asked for once every row's offset is known. */
  public void send(Supplier<List<TableState>> states) {
    transaction.flush();
    changedTables = 0;
    for (TableState state : states.get()) {
      if (!state.equals(sent.put(state.table(), state))) {
        transaction.send(state);
        changedTables++;
      }
    }
  }

  /** Sends the states, and then the mark. {@code request} is the one that this cut answers. */
  public void cut(Supplier<List<TableState>> states, Mark mark, @Nullable CutRequest request) {
    send(states);
    boolean isWhole = request != null || endsQuarterHour(mark.time());
    boolean keeps = topic != null && (isWhole || isWorthKeeping(mark));
    // Starting from the clock keeps the numbers growing even if the control topic is made anew.
    long next = number > 0 ? number + 1 : System.currentTimeMillis();
    lastKept = keeps ? next : lastKept;
    answered = request == null ? answered : request.id();
    Mark linked =
        mark.linked(
            new Mark.Link(
                next, number, time == 0 ? mark.time() : time, lastKept, answered, request != null));
    number = next;
    time = Math.max(time, mark.time());
    if (keeps) {
      keep(linked, isWhole);
    }
    transaction.send(linked);
  }

  private boolean isWorthKeeping(Mark mark) {
    long records = 0;
    for (TableState state : sent.values()) {
      TableState before = kept.get(state.table());
      if (before == null || before.phase() != state.phase()) {
        return true;
      }
      Feed now = state.feed();
      Feed then = before.feed();
      if (now != null) {
        if (then == null || !now.hasShapeOf(then)) {
          return true;
        }
        records += now.remainingAfter(then.endOffsets());
      }
    }
    return records >= MOST_RECORDS || (records > 0 && mark.time() - keptTime >= MOST_MILLIS);
  }

  private void keep(Mark mark, boolean isWhole) {
    for (TableState state : sent.values()) {
      if (!state.equals(kept.put(state.table(), state)) || isWhole) {
        keep(state.withoutRanges());
      }
    }
    keep(mark);
    keptTime = mark.time();
  }

  private void keep(ControlRecord record) {
    transaction.send(ControlCodec.encode(requireNonNull(topic), record), null);
  }
}
