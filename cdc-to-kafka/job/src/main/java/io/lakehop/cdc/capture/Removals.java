package io.lakehop.cdc.capture;

import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.model.state.Removal;
import java.util.HashSet;
import java.util.Set;

/**
 * Forgets the tables that {@code lakehop remove} has removed, and deletes their control records.
 */
final class Removals {
  private final ControlLog log;
  private final KafkaTransaction transaction;
  private final TableRegistry tables;
  private final CutSchedule cuts;
  private final Set<Removal> served = new HashSet<>();

  Removals(ControlLog log, KafkaTransaction transaction, TableRegistry tables, CutSchedule cuts) {
    this.log = log;
    this.transaction = transaction;
    this.tables = tables;
    this.cuts = cuts;
  }

  /** Commits at once, so that a table of the same name begins with no schema versions. */
  static void serveAtStart(ControlLog log, KafkaTransaction transaction) {
    if (!log.removals().isEmpty()) {
      log.removals()
          .forEach(removal -> end(removal, log.table(removal.table()).isEmpty(), log, transaction));
      transaction.commit();
      log.refresh();
    }
  }

  /** A table that has come back since its removal keeps its records. */
  void serve() {
    served.retainAll(log.removals());
    for (Removal removal : log.removals()) {
      if (served.add(removal)) {
        boolean isGone = log.table(removal.table()).isEmpty() && tables.removeIfRetired(removal);
        if (isGone) {
          cuts.forget(removal.table());
        }
        end(removal, isGone, log, transaction);
      }
    }
  }

  private static void end(
      Removal removal, boolean isGone, ControlLog log, KafkaTransaction transaction) {
    if (isGone) {
      log.recordsOf(removal.table()).forEach(transaction::delete);
    }
    transaction.delete(removal);
  }
}
