package io.lakehop.mysql.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.binlog.SqlMode;
import io.lakehop.mysql.ddl.StatementEffect.Kind;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementEffectTest {
  private static final List<TableName> TABLES =
      List.of(
          new TableName("db", "t"),
          new TableName("db", "T"),
          new TableName("db", "u"),
          new TableName("db", "o`k é"),
          new TableName("far", "t"));

  private static StatementEffect of(String sql, long sqlMode) {
    return of(sql, new SqlMode(sqlMode, true), List.of());
  }

  private static StatementEffect of(String sql, SqlMode mode, List<String> databasesUsed) {
    return StatementEffect.of(
        new LoggedStatement("db", sql, mode, "", databasesUsed, sql.contains("\uFFFD"), false),
        name -> name);
  }

  private static String touched(StatementEffect effect) {
    return TABLES.stream()
        .filter(effect.touches())
        .map(TableName::toString)
        .collect(Collectors.joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "ALTER TABLE t ADD c INT | ALTER | db.t",
        "/* gh-ost */ alter table `far`.`t` drop c; | ALTER | far.t",
        "ALTER TABLE far.t ADD INDEX (c), ALGORITHM=INPLACE | ALTER | far.t",
        "/*!40000 ALTER TABLE `t` DISABLE KEYS */ | ALTER | db.t",
        "ALTER TABLE t ADD CONSTRAINT f FOREIGN KEY (c) REFERENCES u (id) | ALTER | db.t",
        "ALTER TABLE t NOWAIT ADD IF NOT EXISTS c UUID INVISIBLE, LOCK=NONE | ALTER | db.t",
        "ALTER TABLE t ADD u SOME_NEW_TYPE | UNKNOWN | db.t",
        "ALTER TABLE t ADD c INT REFERENCES u (id) ON DELETE SET NULL | ALTER | db.t",
        "ALTER TABLE elsewhere SOME NEW CLAUSE u | UNKNOWN | db.u",
        "ALTER TABLE whole UNION = (u, far.t) | UNKNOWN | db.t db.T db.u far.t",
        "TRUNCATE TABLE .t | TRUNCATE | db.t",
        "ALTER TABLE t ADD n TEXT(9) COMMENT 'for u' AFTER u, ADD u INT, ADD FOREIGN KEY (c) REFERENCES u (id) | UNKNOWN | db.t",
        "CREATE TABLE IF NOT EXISTS t (u INT COMMENT '\uFFFD') PARTITION BY KEY () | ALTER | db.t",
        "ALTER DEFINER=CURRENT_USER() EVENT e DO DELETE FROM u | NONE | ~~",
        "ALTER DEFINER=root@127.0.0.1 EVENT e DO DELETE FROM u | NONE | ~~",
        "DELETE FROM tools.sums WHERE db = 'db' AND tbl = 't' | WRITE | ~~",
        "INSERT INTO tools.log SELECT BIT_XOR(c) FROM u | WRITE | db.t db.T db.u db.o`k é",
        "UPDATE heartbeat SET n = 1 | WRITE | db.t db.T db.u db.o`k é",
        "TRUNCATE u WAIT 3 | TRUNCATE | db.u",
        "TRUNCATE u KEEPING SOME | UNKNOWN | db.u",
        "TRUNCATE TABLE [u] | UNKNOWN | db.u",
        "ALTER TABLE .u DROP c | ALTER | db.u",
        "ALTER TABLE u DROP u.c | UNKNOWN | db.u",
        "RENAME TABLE .u TO far . t | UNKNOWN | db.u far.t",
        "DROP SYNONYM u | UNKNOWN | db.u",
        "CREATE OR REPLACE SEQUENCE u | REPLACE | db.u",
        "OPTIMIZE LOCAL TABLE u, far.t | ALTER | db.u far.t",
        "ANALYZE TABLE u | NONE | ~~",
        "ANALYZE DELETE FROM u | WRITE | db.t db.T db.u db.o`k é",
        "SELECT `x`.`f`(1) | WRITE | db.t db.T db.u db.o`k é far.t",
        "ALTER TABLE u COMMENT '\uFFFD t' | UNKNOWN | db.u",
        "CREATE ALGORITHM=UNDEFINED DEFINER=`root`@`%` SQL SECURITY DEFINER VIEW v AS SELECT * FROM u | NONE | ~~",
        "REPLACE INTO `percona`.`checksums` (db, tbl) SELECT 'db', 't' FROM `db`.`t` | WRITE | ~~",
        "DELETE FROM percona.checksums WHERE db = 'db' | WRITE | ~~",
        "DELETE FROM `db`.`checksums` WHERE db = 'db' AND tbl = 't' | WRITE | ~~",
        "REPLACE INTO `db`.`checksums` (this_cnt, this_crc) SELECT COUNT(*), '0' FROM u | WRITE | ~~",
        "UPDATE tools.sums SET master_crc = '0' WHERE tbl = 't' | WRITE | ~~",
        "REPLACE INTO far.t SELECT BIT_XOR(CRC32(c)) FROM u | WRITE | far.t",
        "UPDATE percona.checksums, u SET u.c = this_crc | WRITE | db.t db.T db.u db.o`k é",
        "INSERT INTO mysql.rds_heartbeat2(id, value) values (1, 2) | WRITE | ~~",
        "INSERT INTO tools.log VALUES (1) | WRITE | db.t db.T db.u db.o`k é",
        "ALTER IGNORE TABLE t ADD UNIQUE (c) | UNKNOWN | db.t",
        "ALTER TABLE t ENGINE = BLACKHOLE | UNKNOWN | db.t",
        "ALTER TABLE t ADD SYSTEM VERSIONING | UNKNOWN | db.t",
        "ALTER TABLE t DISCARD TABLESPACE | UNKNOWN | db.t",
        "ALTER TABLE t DROP PARTITION low | ALTER | db.t",
        "ALTER TABLE t EXCHANGE PARTITION p WITH TABLE u | UNKNOWN | db.t db.u",
        "ALTER TABLE t CONVERT PARTITION p TO TABLE u | UNKNOWN | db.t db.u",
        "ALTER TABLE t ADD c INT, RENAME far.t | UNKNOWN | db.t far.t",
        "ALTER TABLE `o``k é` DROP c | ALTER | db.o`k é",
        "CREATE UNIQUE INDEX t ON u (c) | ALTER | db.u",
        "CREATE TABLE IF NOT EXISTS T (id INT) | ALTER | db.T",
        "CREATE TABLE u LIKE t | REPLACE | db.u",
        "CREATE OR REPLACE TABLE u (id UUID PRIMARY KEY) | REPLACE | db.u",
        "SET STATEMENT max_statement_time=9 FOR TRUNCATE t | TRUNCATE | db.t",
        "RENAME TABLE t TO old, u TO t | UNKNOWN | db.t db.u",
        "REPAIR TABLE t, u QUICK | UNKNOWN | db.t db.u",
        "DROP TABLE IF EXISTS `u`,far.t /* generated by server */ | REPLACE | db.u far.t",
        "DROP TABLE t2024, u_old | REPLACE | ~~",
        "/*!40101TRUNCATE*/ /*!40101t*/ | TRUNCATE | db.t",
        "DROP DATABASE far | REPLACE | far.t",
        "ALTER TABLE `o``k \uFFFD` DROP c | UNKNOWN | db.o`k é",
        "UPDATE a_view SET c = 'far.t' | WRITE | db.t db.T db.u db.o`k é",
        "DELETE FROM far.x | WRITE | db.t db.T db.u db.o`k é far.t",
        "GRANT SELECT ON db.t TO someone | GRANT | ~~",
        "CREATE DEFINER=`root`@`%` TRIGGER g AFTER INSERT ON t FOR EACH ROW DELETE FROM u | NONE | ~~",
        "DROP TEMPORARY TABLE t | NONE | ~~"
      })
  void tellsWhichTablesAStatementMayHaveChanged(String sql, Kind kind, String tables) {
    StatementEffect effect = of(sql, 0);
    assertThat(effect.kind()).isEqualTo(kind);
    assertThat(touched(effect)).isEqualTo(tables);
  }

  @Test
  void bracketsQuoteNamesUnderMssql() {
    StatementEffect effect = of("ALTER TABLE [db].[u] DROP [a]]b]", 1 << 10);
    assertThat(touched(effect)).isEqualTo("db.u");
    assertThat(effect.clauses()).containsExactly(new Clause.Drop("a]b", false));
  }

  @Test
  void aModeThatIsNotListedLeavesNoShortcut() {
    StatementEffect effect = of("TRUNCATE u", 1L << 40);
    assertThat(effect.kind()).isEqualTo(Kind.UNKNOWN);
    assertThat(touched(effect)).isEqualTo("db.u");
  }

  @Test
  void onlyMariaDbRunsItsOwnComments() {
    String sql = "ALTER TABLE t /*M! DROP a, */ DROP b";
    assertThat(of(sql, new SqlMode(0, true), List.of()).clauses()).hasSize(2);
    assertThat(of(sql, new SqlMode(0, false), List.of()).clauses())
        .containsExactly(new Clause.Drop("b", false));
  }

  @Test
  void aWriteReachesTheDatabasesThatMySqlListsForIt() {
    assertThat(touched(of("INSERT INTO x VALUES (1)", new SqlMode(0, false), List.of("db", "far"))))
        .endsWith("far.t");
  }

  @Test
  void aBackslashMeansWhatTheSessionSaid() {
    String sql = "ALTER TABLE t COMMENT 'a\\', DROP c -- '";
    assertThat(of(sql, 0).clauses()).isEmpty();
    assertThat(of(sql, 1 << 20).clauses()).containsExactly(new Clause.Drop("c", false));
  }
}
