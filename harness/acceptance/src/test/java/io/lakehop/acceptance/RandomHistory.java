package io.lakehop.acceptance;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * A case of seeded random tables, writes and DDL. Its sessions vary the sql_mode, the time zone and
 * the way that changes are logged.
 */
final class RandomHistory {
  private static final int STEPS = 2;
  private static final int CHANGES_PER_STEP = 9;

  private final Random random;
  private final Database mysql;
  private final String database;
  private final RandomSql sql;

  private RandomHistory(Database mysql, long seed) {
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.mysql = mysql;
    this.database = "case_history_" + seed;
    this.sql = new RandomSql(random, mysql, database);
  }

  static Case of(Database mysql, long seed) {
    RandomHistory history = new RandomHistory(mysql, seed);
    List<Consumer<Database>> steps = new ArrayList<>(List.of(same -> history.create("t")));
    steps.addAll(Collections.nCopies(STEPS, same -> history.step()));
    return new Case("history_" + seed, "", "", Map.of(), List.of(), steps);
  }

  private void create(String table) {
    run(sql.create(table));
    run(sql.zone() + sql.insert(table));
  }

  private void step() {
    for (int change = 0; change < CHANGES_PER_STEP; change++) {
      String table = sql.any(mysql.tables(database)).table();
      switch (random.nextInt(24)) {
        case 0 -> ddl("TRUNCATE " + sql.spelled(table));
        case 1 -> {
          ddl("DROP TABLE " + sql.spelled(table));
          create(table);
        }
        case 2 ->
            ddl(
                "RENAME TABLE "
                    + sql.spelled(table)
                    + " TO "
                    + sql.spelled(sql.any(List.of("t", "u"))));
        case 3 -> swap(table);
        case 4 ->
            run(
                "ALTER TABLE %1$s PARTITION BY KEY () PARTITIONS 2; ALTER TABLE %1$s TRUNCATE PARTITION p0; ALTER TABLE %1$s REMOVE PARTITIONING"
                    .formatted(table));
        case 5, 6, 7, 8, 9, 10, 11, 12, 13, 14 -> ddl(sql.alter(table));
        default -> run(sql.zone() + inSomeSession(sql.write(table), sql.write(table)));
      }
    }
  }

  private void ddl(String statement) {
    run(sql.inSomeSession(statement));
  }

  private void swap(String table) {
    String shadow = "_" + table + "_gho";
    run("CREATE TABLE %s LIKE %s; INSERT INTO %1$s SELECT * FROM %2$s".formatted(shadow, table));
    run(sql.alter(shadow));
    run(
        "RENAME TABLE %1$s TO _%1$s_del, %2$s TO %1$s; DROP TABLE _%1$s_del"
            .formatted(table, shadow));
  }

  private String inSomeSession(String first, String second) {
    String xid = "'" + database + "'";
    return switch (random.nextInt(16)) {
      case 0 -> "SET binlog_row_image = MINIMAL; " + first;
      case 1 -> "SET binlog_format = STATEMENT; " + first;
      case 2 -> "BEGIN; " + first + "; SAVEPOINT s; " + second + "; ROLLBACK TO s; COMMIT";
      case 3, 4 ->
          "XA START %s; %s; XA END %1$s; XA PREPARE %1$s; XA %s %1$s"
              .formatted(xid, first, sql.any(List.of("COMMIT", "ROLLBACK")));
      case 5 -> "XA START %s; %s; XA END %1$s; XA COMMIT %1$s ONE PHASE".formatted(xid, first);
      case 6 ->
          (mysql.server().isMariaDb() ? "" : "SET binlog_transaction_compression = ON; ") + first;
      default -> first + "; " + second;
    };
  }

  private void run(String script) {
    mysql.attempt("USE " + database + "; SET sql_mode = ''; " + script);
  }
}
