package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.server.Definition;
import io.lakehop.cdc.server.Definitions;
import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.cdc.server.TableLocked;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.TableSchema;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks against the server each schema that was worked out from DDL, or that an earlier run left.
 * That also finds a key that an index changed, and an ALTER that was kept out of the binlog.
 *
 * <p>The server tells only of the present. So its answer is kept until the reader has come as far,
 * and counts if no DDL touched the table on the way.
 */
final class Confirmations {
  private static final long RETRY_PAUSE = Duration.ofSeconds(3).toNanos();

  private final Admission admission;
  private final MySqlSession session;
  private final Feeds feeds;
  private final Map<CapturedTable, Answer> answers = new HashMap<>();
  private final Map<CapturedTable, Long> lockedUntil = new HashMap<>();

  /** The server's definition at a position, or null if it has none that can be mirrored. */
  private record Answer(@Nullable Definition definition, BinlogPosition position) {}

  Confirmations(Admission admission, MySqlSession session, Feeds feeds) {
    this.admission = admission;
    this.session = session;
    this.feeds = feeds;
  }

  /** For a table that DDL has touched. */
  void forget(CapturedTable table) {
    answers.remove(table);
  }

  /**
   * Takes the next step for a table that is in doubt. It is true if the server has another table
   * than ours.
   */
  boolean isRefuted(CapturedTable table, BinlogPosition position) {
    if (!answers.containsKey(table)) {
      ask(table);
    }
    Answer answer = answers.get(table);
    if (answer == null || !position.hasReached(answer.position)) {
      return false;
    }
    answers.remove(table);
    TableSchema known = requireNonNull(table.schema());
    Definition now = answer.definition;
    if (now == null || !Definitions.encodeAlike(known, now.schema())) {
      return true;
    }
    if (!known.key().equals(now.schema().key())) {
      if (!feeds.isBegunChangelog(table)) {
        return true;
      }
      table.restartRunningRead();
    }
    feeds.define(table, Feeds.versioned(table, now, name -> name));
    table.confirm();
    return false;
  }

  private void ask(CapturedTable table) {
    long now = System.nanoTime();
    if (now - lockedUntil.getOrDefault(table, now) < 0) {
      return;
    }
    lockedUntil.remove(table);
    try {
      Admission.Sighting seen = admission.sight(table.name());
      answers.put(table, new Answer(seen.definition().orElse(null), seen.position()));
    } catch (TableProblem unfit) {
      answers.put(table, new Answer(null, session.position()));
    } catch (TableLocked locked) {
      lockedUntil.put(table, System.nanoTime() + RETRY_PAUSE * (1 + lockedUntil.size()));
    }
  }
}
