package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.lifecycle.Event.Verdict;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.connect.TableLocked;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.schema.TableDefinition;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Checks against the server each schema that was worked out from DDL, or that an earlier run left.
 * The check also finds a key that an index changed, and an ALTER that was kept out of the binlog.
 * Live tables are checked in turn as well, since an idle table has no row to reveal such an ALTER.
 *
 * <p>The server knows only the present. So its answer is kept until the binlog reader has come as
 * far, and counts only if no DDL touched the table on the way.
 */
public final class SchemaChecker {
  private static final long RETRY_PAUSE = Duration.ofSeconds(3).toNanos();
  private static final int LEAST_TOGETHER = 8;
  private static final int MOST_TOGETHER = 100;
  private static final long SLICE = Duration.ofMillis(200).toNanos();
  private static final long TURN = Duration.ofSeconds(5).toNanos();

  private final DefinitionReader definitions;
  private final LifecycleRunner lifecycle;
  private final Map<CapturedTable, Long> lockedUntil = new HashMap<>();
  private final Set<CapturedTable> askedTogether = new HashSet<>();
  private long turnAt = System.nanoTime();
  private int turn;

  public SchemaChecker(DefinitionReader definitions, LifecycleRunner lifecycle) {
    this.definitions = definitions;
    this.lifecycle = lifecycle;
  }

  /** Takes the next step of each check that is due. */
  public void run(Collection<CapturedTable> tables, BinlogPosition position) {
    long start = System.nanoTime();
    boolean mayAskAlone = !askTogether(tables);
    CapturedTable routine = nextInTurn(tables, start);
    for (CapturedTable table : tables) {
      if (table.schemaCheck == null
          && ((mayAskAlone && table.isUnconfirmed() && System.nanoTime() - start < SLICE)
              || table.equals(routine))) {
        ask(table, position);
      }
      DefinitionReader.Observation answer = table.schemaCheck;
      if (answer != null && position.hasReached(answer.position())) {
        table.schemaCheck = null;
        compare(table, answer.definition(), position);
      }
    }
  }

  /**
   * After a start all tables are due. Each gets one try among others, which takes far fewer
   * queries.
   */
  private boolean askTogether(Collection<CapturedTable> tables) {
    List<CapturedTable> some =
        tables.stream()
            .filter(
                table ->
                    table.isUnconfirmed()
                        && table.schemaCheck == null
                        && !askedTogether.contains(table))
            .collect(Collectors.groupingBy(table -> table.name().database()))
            .values()
            .stream()
            .filter(all -> all.size() >= LEAST_TOGETHER)
            .findFirst()
            .orElse(List.of())
            .stream()
            .limit(MOST_TOGETHER)
            .toList();
    if (!some.isEmpty()) {
      askedTogether.addAll(some);
      Map<TableName, DefinitionReader.Observation> answers =
          definitions.observeAll(some.stream().map(CapturedTable::name).toList());
      some.forEach(table -> table.schemaCheck = answers.get(table.name()));
    }
    return !some.isEmpty();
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

  private void ask(CapturedTable table, BinlogPosition position) {
    long now = System.nanoTime();
    if (now - lockedUntil.getOrDefault(table, now) < 0) {
      return;
    }
    lockedUntil.remove(table);
    try {
      table.schemaCheck = definitions.observeIfFit(table.name());
    } catch (TableLocked locked) {
      lifecycle.fire(table, new Event.SchemaChecked(position, Verdict.LOCKED));
      lockedUntil.put(table, System.nanoTime() + RETRY_PAUSE * (1 + lockedUntil.size()));
    }
  }

  private void compare(
      CapturedTable table, @Nullable TableDefinition now, BinlogPosition position) {
    TableSchema known = requireNonNull(table.schema());
    if (now == null || !DefinitionComparison.encodeAlike(known, now.schema())) {
      lifecycle.fire(table, new Event.SchemaChecked(position, Verdict.OTHER_COLUMNS));
    } else {
      Verdict verdict = known.key().equals(now.schema().key()) ? Verdict.SAME : Verdict.OTHER_KEY;
      lifecycle.fire(
          table,
          new Event.SchemaChecked(position, verdict),
          table.history().versioned(now, name -> name));
    }
  }
}
