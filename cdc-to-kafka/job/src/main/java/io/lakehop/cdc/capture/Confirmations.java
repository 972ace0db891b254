package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.TableLocked;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.schema.TableDefinition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks against the server each schema that was worked out from DDL, or that an earlier run left.
 * That also finds a key that an index changed, and an ALTER that was kept out of the binlog.
 *
 * <p>Live tables are checked in turn as well, since an idle one has no row to give such an ALTER
 * away.
 *
 * <p>The server tells only of the present. So its answer is kept until the reader has come as far,
 * and counts if no DDL touched the table on the way.
 */
final class Confirmations {

  private static final long RETRY_PAUSE = Duration.ofSeconds(3).toNanos();
  private static final long SLICE = Duration.ofMillis(200).toNanos();
  private static final long TURN = Duration.ofSeconds(5).toNanos();

  private final Admission admission;
  private final MySqlSession session;
  private final Feeds feeds;
  private final Map<CapturedTable, Answer> answers = new HashMap<>();
  private final Map<CapturedTable, Long> lockedUntil = new HashMap<>();
  private long turnAt = System.nanoTime();
  private int turn;

  /** The server's definition at a position, or null if it has none that can be mirrored. */
  private record Answer(@Nullable TableDefinition definition, BinlogPosition position) {}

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
   * Takes the next step for the tables that are due, and gives those of which the server has
   * another than ours.
   */
  List<CapturedTable> refuted(Collection<CapturedTable> tables, BinlogPosition position) {
    long start = System.nanoTime();
    CapturedTable routine = nextInTurn(tables, start);
    answers.keySet().removeIf(table -> !table.phase().isFlowing());
    List<CapturedTable> refuted = new ArrayList<>();
    for (CapturedTable table : tables) {
      boolean due =
          (table.isInDoubt() && System.nanoTime() - start < SLICE)
              || table.equals(routine)
              || answers.containsKey(table);
      if (due && isRefuted(table, position)) {
        refuted.add(table);
      }
    }
    return refuted;
  }

  private @Nullable CapturedTable nextInTurn(Collection<CapturedTable> tables, long now) {
    if (tables.isEmpty() || now - turnAt < TURN) {
      return null;
    }
    turnAt = now;
    turn = (turn + 1) % tables.size();
    return tables.stream()
        .skip(turn)
        .findFirst()
        .filter(table -> table.phase() == TableState.Phase.LIVE)
        .orElse(null);
  }

  private boolean isRefuted(CapturedTable table, BinlogPosition position) {
    if (!answers.containsKey(table)) {
      ask(table);
    }
    Answer answer = answers.get(table);
    if (answer == null || !position.hasReached(answer.position)) {
      return false;
    }
    answers.remove(table);
    TableSchema known = requireNonNull(table.schema());
    TableDefinition now = answer.definition;
    if (now == null || !DefinitionComparison.encodeAlike(known, now.schema())) {
      return true;
    }
    if (!known.key().equals(now.schema().key())) {
      if (!feeds.isBegunChangelog(table)) {
        return true;
      }
      table.restartRunningRead();
    }
    feeds.define(table, table.history().versioned(now, name -> name));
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
      table.awaitLock();
      lockedUntil.put(table, System.nanoTime() + RETRY_PAUSE * (1 + lockedUntil.size()));
    }
  }
}
