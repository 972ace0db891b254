package io.lakehop.verify.compare;

import io.lakehop.model.error.LakehopException;
import io.lakehop.model.text.Output;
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
 * Rechecks mismatched rows after the pipeline has caught up, to tell lag from wrong rows. The
 * mismatches of all tables are batched, up to a memory limit, so that one wait serves them all.
 */
final class MismatchRechecker {
  private static final long MOST_BYTES = 96 << 20;
  private static final int ROUNDS = 4;

  private final PipelineWaiter waiter;
  private final MySqlServers servers;
  private final Map<TableComparison, List<Mismatch>> waiting = new LinkedHashMap<>();
  private final Set<TableComparison> failed = new HashSet<>();
  private long bytes;

  MismatchRechecker(PipelineWaiter waiter, MySqlServers servers) {
    this.waiter = waiter;
    this.servers = servers;
  }

  void add(TableComparison table, Mismatch mismatch) {
    if (waiter.stopped().isPresent() || waiter.problem(table.verified()).isPresent()) {
      table.countWrong(mismatch);
    } else if (failed.contains(table)) {
      // The table already has wrong rows, and each further batch would cost another scan.
      table.countUnconfirmed(1);
    } else {
      waiting.computeIfAbsent(table, none -> new ArrayList<>()).add(mismatch);
      bytes += 200 + mismatch.key().stream().mapToLong(part -> 50 + 2L * part.length()).sum();
      if (bytes > MOST_BYTES) {
        recheckAll();
        if (table.hasWrongRows()) {
          failed.add(table);
        }
      }
    }
  }

  void recheckAll() {
    for (int round = 0; round < ROUNDS && !waiting.isEmpty(); round++) {
      long rows = waiting.values().stream().mapToLong(List::size).sum();
      System.err.println("Checking whether lag explains " + Output.count(rows, "row") + ".");
      List<VerifiedTable> tables =
          waiting.keySet().stream().map(TableComparison::verified).toList();
      switch (waiter.await(servers.positions(), tables)) {
        case CAUGHT_UP -> waiting.replaceAll(this::recheck);
        case STOPPED -> finish((table, mismatches) -> mismatches.forEach(table::countWrong));
        case STILL_BEHIND ->
            finish((table, mismatches) -> table.countUnconfirmed(mismatches.size()));
      }
      waiting.values().removeIf(List::isEmpty);
    }
    finish((table, mismatches) -> table.countChanging(mismatches.size()));
  }

  private List<Mismatch> recheck(TableComparison table, List<Mismatch> mismatches) {
    try {
      return table.recheck(mismatches);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (SQLException e) {
      throw LakehopException.setup("MySQL answered: " + e.getMessage(), e);
    }
  }

  private void finish(BiConsumer<TableComparison, List<Mismatch>> count) {
    waiting.forEach(count);
    waiting.clear();
    bytes = 0;
  }
}
