package io.lakehop.mysql.schema;

import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableName;
import java.util.Locale;
import java.util.Set;

/** What Lakehop knows of each storage engine. Their names are in lower case. */
public final class StorageEngines {
  public static final String INNODB = "innodb";
  public static final String MYISAM = "myisam";
  public static final String MERGE = "mrg_myisam";

  /** After a crash, these engines hold exactly what the binlog has. */
  private static final Set<String> TRANSACTIONAL = Set.of(INNODB, "rocksdb", "tokudb");

  /** These have no transactions, but store their own rows and log each change under their table. */
  private static final Set<String> OTHERS_THAT_LOG =
      Set.of(MYISAM, "aria", "memory", "archive", "csv");

  private StorageEngines() {}

  public static boolean isTransactional(String engine) {
    return TRANSACTIONAL.contains(engine);
  }

  /** Whether a table that is converted to this engine keeps its rows as they are. */
  public static boolean keepsAnyRow(String engine) {
    return isTransactional(engine) || engine.equals(MYISAM) || engine.equals("aria");
  }

  /** Throws unless the binlog is known to have every change to a table of this engine. */
  static void check(TableName table, String engine) {
    if (isTransactional(engine) || OTHERS_THAT_LOG.contains(engine)) {
      return;
    }
    throw new TableProblem(
        ProblemCode.UNSUPPORTED_TABLE,
        switch (engine) {
          case MERGE ->
              "It is a MERGE table, whose rows change with no event under its name. Add it to mysql.exclude, and mirror the tables of its UNION.";
          case "blackhole" ->
              "It is a BLACKHOLE table, so the binlog has rows that the table never holds. Add it to mysql.exclude, or run ALTER TABLE %s ENGINE=InnoDB."
                  .formatted(table.quoted());
          default ->
              "Its engine is %s, whose rows can change with no event in this server's binlog. Add it to mysql.exclude and mirror the rows where they are stored, or run ALTER TABLE %s ENGINE=InnoDB."
                  .formatted(engine.toUpperCase(Locale.ROOT), table.quoted());
        });
  }
}
