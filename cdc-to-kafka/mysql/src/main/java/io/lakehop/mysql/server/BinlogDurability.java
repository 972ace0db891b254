package io.lakehop.mysql.server;

import io.lakehop.mysql.connect.MySqlSession;
import java.util.StringJoiner;

/** Whether a server's binlog and its tables are sure to agree after a crash. */
public final class BinlogDurability {
  private BinlogDurability() {}

  /** The settings that let the binlog or the tables lose commits in a crash, or empty text. */
  public static String lapses(MySqlSession session) {
    MySqlSession.Row now =
        session
            .query("SELECT @@global.sync_binlog, @@global.innodb_flush_log_at_trx_commit")
            .get(0);
    StringJoiner lapses = new StringJoiner(" and ");
    if (now.number(0) != 1) {
      lapses.add("sync_binlog = " + now.number(0));
    }
    // MariaDB's value 3 syncs even more than 1 does.
    if (now.number(1) != 1 && now.number(1) != 3) {
      lapses.add("innodb_flush_log_at_trx_commit = " + now.number(1));
    }
    return lapses.toString();
  }
}
