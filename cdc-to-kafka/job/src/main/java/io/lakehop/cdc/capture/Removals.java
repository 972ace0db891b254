package io.lakehop.cdc.capture;

import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.model.state.Removal;

/**
 * Forgets the tables that {@code lakehop remove} has removed, and deletes their control records.
 */
final class Removals {
  private Removals() {}

  /**
   * Commits at once, so that a table of the same name begins with no schema versions. A table that
   * has come back since its removal keeps its records.
   */
  static void serve(ControlLog log, KafkaTransaction transaction) {
    if (log.removals().isEmpty()) {
      return;
    }
    for (Removal removal : log.removals()) {
      if (log.table(removal.table()).isEmpty()) {
        log.recordsOf(removal.table()).forEach(transaction::delete);
      }
      transaction.delete(removal);
    }
    transaction.commit();
    log.refresh();
  }
}
