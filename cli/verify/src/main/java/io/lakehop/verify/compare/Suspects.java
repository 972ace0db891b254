package io.lakehop.verify.compare;

import io.lakehop.model.text.Output;
import io.lakehop.mysql.connect.MySqlSession;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Tells rows that are behind from rows that are wrong. Suspects of all tables wait together, up to
 * a bound, so that one wait for the pipeline serves them all.
 */
final class Suspects {
  private static final long MOST_BYTES = 96 << 20;
  private static final int ROUNDS = 4;

  private final PipelineWatch watch;
  private final MySqlSession session;
  private final Map<Comparison, List<Suspect>> waiting = new LinkedHashMap<>();
  private final Set<Comparison> failed = new HashSet<>();
  private long bytes;

  Suspects(PipelineWatch watch, MySqlSession session) {
    this.watch = watch;
    this.session = session;
  }

  void add(Comparison table, Suspect suspect) {
    if (watch.stopped().isPresent() || watch.problem(table.watched()).isPresent()) {
      table.countWrong(suspect);
    } else if (failed.contains(table)) {
      // The table has failed already, and each further batch would cost another scan of it.
      table.countUnconfirmed(1);
    } else {
      waiting.computeIfAbsent(table, none -> new ArrayList<>()).add(suspect);
      bytes += 200 + suspect.key().stream().mapToLong(part -> 50 + 2L * part.length()).sum();
      if (bytes > MOST_BYTES) {
        settle();
        if (table.hasWrongRows()) {
          failed.add(table);
        }
      }
    }
  }

  void settle() {
    for (int round = 0; round < ROUNDS && !waiting.isEmpty(); round++) {
      System.err.println(
          "Checking whether lag explains "
              + Output.count(waiting.values().stream().mapToLong(List::size).sum(), "row")
              + ".");
      List<Watched> tables = waiting.keySet().stream().map(Comparison::watched).toList();
      switch (watch.await(session.position(), tables)) {
        case CAUGHT_UP -> waiting.replaceAll(this::recheck);
        case STOPPED -> finish((table, suspects) -> suspects.forEach(table::countWrong));
        case STILL_BEHIND -> finish((table, suspects) -> table.countUnconfirmed(suspects.size()));
      }
      waiting.values().removeIf(List::isEmpty);
    }
    finish((table, suspects) -> table.countChanging(suspects.size()));
  }

  private List<Suspect> recheck(Comparison table, List<Suspect> suspects) {
    try {
      return table.recheck(suspects);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }

  private void finish(BiConsumer<Comparison, List<Suspect>> count) {
    waiting.forEach(count);
    waiting.clear();
    bytes = 0;
  }
}
