package io.lakehop.mysql.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.mysql.Fixtures;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.binlog.SqlMode;
import io.lakehop.mysql.schema.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Follows an ALTER TABLE from its text to the table's next definition. A star marks a column of the
 * key. "keep" means that the mirrored rows stay right, "fill" that they only lack a known default,
 * and "read" that they must be read again.
 */
class AlterTableTest {
  private static final long STRICT = 1 << 21;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      ADD c INT                                | *id int; a int; b text; c int                | keep
      ADD c INT DEFAULT NULL FIRST             | c int; *id int; a int; b text                | keep
      ADD COLUMN c INT AFTER ID, ADD d BIT AFTER c | *id int; c int; d bit(1); a int; b text  | keep
      ADD (c INT, d DATE)                      | *id int; a int; b text; c int; d date        | keep
      ADD IF NOT EXISTS a DATE                 | *id int; a int; b text                       | keep
      ADD c INT DEFAULT 0                      | *id int; a int; b text; c int                | fill
      ADD c INT NOT NULL                       | *id int; a int; b text; c int                | fill
      ADD c INT AS (a + 1)                     | *id int; a int; b text; c int                | read
      ADD c INT, ALTER c SET DEFAULT 1         | *id int; a int; b text; c int                | read
      ADD c TIMESTAMP                          | *id int; a int; b text; c timestamp          | read
      ADD c TIMESTAMP NULL                     | *id int; a int; b text; c timestamp          | keep
      ALTER a SET DEFAULT 1                    | *id int; a int; b text                       | keep
      DROP a                                   | *id int; b text                              | keep
      DROP IF EXISTS c                         | *id int; a int; b text                       | keep
      DROP a, ADD a DATE                       | *id int; b text; a date                      | keep
      RENAME COLUMN id TO n                    | *n int; a int; b text                        | keep
      CHANGE a b INT, CHANGE b a TEXT          | *id int; b int; a text                       | keep
      MODIFY a INT AFTER b                     | *id int; b text; a int                       | keep
      MODIFY a INT NOT NULL                    | *id int; a int; b text                       | keep
      MODIFY id INT AUTO_INCREMENT             | *id int; a int; b text                       | read
      DROP PRIMARY KEY                         | id int; a int; b text                        | keep
      DROP PRIMARY KEY, ADD PRIMARY KEY (a DESC, b(9)) | id int; *a int; *b text              | keep
      DROP id                                  | a int; b text                                | keep
      ADD INDEX (a), COMMENT 'DROP a', ENGINE = InnoDB | *id int; a int; b text               | keep
      DEFAULT CHARSET latin1, ADD c TEXT       | *id int; a int; b text; c text charset latin1 | keep
      CONVERT TO CHARACTER SET latin1          | *id int; a int; b text charset latin1        | read
      CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin | *id int; a int; b text           | keep
      ADD PARTITION PARTITIONS 2               | *id int; a int; b text                       | keep
      TRUNCATE PARTITION p0                    | *id int; a int; b text                       | read
      REORGANIZE PARTITION p INTO (PARTITION q VALUES IN (1)) | *id int; a int; b text        | read
      """)
  void givesTheNextDefinition(String clauses, String after, String rows) {
    Alteration.Result result = alter(table("*id int; a int; b text"), clauses).orElseThrow();

    assertThat(Fixtures.print(result.whole())).isEqualTo(after);
    assertThat(verdict(result)).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      int(11)              | INTEGER(4)                     | int                        | keep
      int                  | BIGINT                         | bigint                     | keep
      int unsigned         | BIGINT                         | bigint                     | keep
      int unsigned         | INT ZEROFILL                   | int unsigned zerofill      | keep
      int unsigned         | INT                            | int                        | read
      int                  | BIGINT UNSIGNED                | bigint unsigned            | read
      int                  | BOOLEAN                        | tinyint                    | read
      int                  | NUMERIC                        | decimal(10,0)              | read
      decimal(8,2)         | DEC(12, 2)                     | decimal(12,2)              | keep
      decimal(8,2)         | DECIMAL(12,3)                  | decimal(12,3)              | read
      decimal(8,2)         | DECIMAL(7,2)                   | decimal(7,2)               | read
      float                | FLOAT(24)                      | float                      | keep
      float                | FLOAT(25)                      | double                     | read
      double               | DOUBLE PRECISION               | double                     | keep
      double               | REAL(8,2)                      | double(8,2)                | read
      bit(2)               | BIT(9)                         | bit(9)                     | keep
      bit(1)               | BIT(2)                         | bit(2)                     | read
      datetime             | DATETIME(0)                    | datetime                   | keep
      datetime             | DATETIME(3)                    | datetime(3)                | keep
      datetime(3)          | DATETIME                       | datetime                   | read
      datetime             | TIMESTAMP NULL                 | timestamp                  | read
      timestamp            | TIMESTAMP NOT NULL             | timestamp                  | read
      time                 | TIME(3)                        | time(3)                    | read
      year(4)              | YEAR                           | year                       | keep
      char(4)              | CHARACTER VARYING(4)           | varchar(4)                 | keep
      varchar(4)           | CHAR(9)                        | char(9)                    | read
      varchar(9)           | VARCHAR(4)                     | varchar(4)                 | read
      varchar(63)          | TINYTEXT                       | tinytext                   | keep
      varchar(64)          | TINYTEXT                       | tinytext                   | read
      text                 | LONGTEXT                       | longtext                   | keep
      mediumtext           | TEXT                           | text                       | read
      text                 | VARCHAR(9999)                  | varchar(9999)              | read
      text charset latin1  | TEXT                           | text                       | read
      text charset latin1  | TEXT COLLATE latin1_bin        | text charset latin1        | keep
      char(1) charset utf8 | NCHAR                          | char(1) charset utf8mb3    | keep
      varbinary(4)         | BLOB                           | blob                       | keep
      binary(4)            | BINARY(8)                      | binary(8)                  | read
      text                 | JSON                           | json                       | read
      enum('a','b')        | ENUM('a', "b", 'it''s ')       | enum('a','b','it''s')      | keep
      enum('a','b')        | ENUM('b', 'a')                 | enum('b','a')              | read
      set('a')             | SET('a', 'Á')                  | set('a','Á')               | read
      """)
  void keepsRowsOnlyForATypeThatHoldsEachValueUnchanged(
      String before, String type, String after, String rows) {
    Alteration.Result result =
        alter(table("*id int; c " + before), "MODIFY c " + type).orElseThrow();

    assertThat(Fixtures.print(result.whole())).isEqualTo("*id int; c " + after);
    assertThat(verdict(result)).isEqualTo(rows);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ADD a INT",
        "DROP c",
        "DROP a, MODIFY a INT",
        "ADD c INT AFTER nothing",
        "RENAME COLUMN a TO B",
        "DROP a, ADD IF NOT EXISTS a INT",
        "ADD c INT, DROP IF EXISTS c",
        "CONVERT TO CHARSET latin1, ADD c TEXT",
        "ADD c ENUM('名') CHARSET latin1",
        "ADD c ENUM('🛒')",
        "ADD c TEXT CHARSET binary",
        "ADD c TEXT(100)",
        "ADD c INT SOME_NEW_ATTRIBUTE",
        "SOME_NEW_OPTION = 1",
        "ENGINE = MEMORY"
      })
  void givesUpOnWhatDoesNotFitOrIsNotCertain(String clauses) {
    assertThat(alter(table("*id int; a int; b text"), clauses)).isEmpty();
  }

  /**
   * A copy converts even the columns that the statement does not name. Of sql_mode's bits, 21 is
   * strict, 2 is not, and 31 pads each CHAR.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      timestamp |                                  | ADD d INT                      | false | 21 | Europe/Berlin | keep
      timestamp |                                  | FORCE                          | false | 21 | Europe/Berlin | keep
      timestamp |                                  | ADD d INT, ALGORITHM = COPY    | false | 21 | Europe/Berlin | read
      timestamp |                                  | ADD d INT, ALGORITHM = COPY    | true  | 21 | Europe/Berlin | keep
      timestamp |                                  | ADD d INT, ALGORITHM = COPY    | false | 21 | +01:00        | keep
      timestamp |                                  | MODIFY id BIGINT               | false | 21 | SYSTEM        | read
      timestamp |                                  | ADD FULLTEXT (c)               | false | 21 | SYSTEM        | read
      timestamp |                                  | ROW_FORMAT COMPACT, ALGORITHM INPLACE | false | 21 | SYSTEM | keep
      timestamp | mask: {c: 'null'}                | ENGINE = MyISAM                | false | 21 | SYSTEM        | keep
      date      |                                  | ENGINE = MyISAM                | false | 2  | UTC           | keep
      date      | zero-dates-as-text: [c]          | ENGINE = MyISAM                | false | 2  | UTC           | read
      date      | zero-dates-as-text: [c]          | ENGINE = MyISAM                | false | 21 | UTC           | keep
      char(4)   |                                  | ENGINE = MyISAM                | false | 31 | UTC           | read
      int       |                                  | MODIFY c INT NOT NULL          | false | 2  | UTC           | read
      int       |                                  | DROP PRIMARY KEY, ADD PRIMARY KEY (c) | false | 2 | UTC     | read
      int       | mask: {c: hash}                  | MODIFY c BIGINT                | false | 21 | UTC           | read
      int       | exclude: [c]                     | MODIFY c TINYINT               | false | 21 | UTC           | keep
      """)
  void takesTheSessionAndTheColumnRulesIntoAccount(
      String type,
      String rules,
      String clauses,
      boolean mariaDb,
      int modeBit,
      String zone,
      String rows) {
    TableDefinition table =
        Fixtures.definition("*id int; c " + type, "columns: {" + Objects.toString(rules, "") + "}");

    assertThat(
            alter(table, clauses, new SqlMode(1L << modeBit, mariaDb), zone)
                .map(AlterTableTest::verdict))
        .contains(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      nullValues = "unknown",
      textBlock =
          """
          VARCHAR(9) NOT NULL DEFAULT 'it''s é'  | it's é
          VARCHAR(9) NOT NULL                    | ~~
          INT DEFAULT -007                       | -7
          INT UNSIGNED NOT NULL DEFAULT '12'     | 12
          BOOLEAN NOT NULL DEFAULT TRUE          | 1
          BIT DEFAULT b'1'                       | 1
          DECIMAL(6,2) DEFAULT .5                | 0.50
          DOUBLE NOT NULL                        | 0
          ENUM('p','q') NOT NULL                 | p
          SET('p','q') DEFAULT 'q'               | q
          DATETIME(3) DEFAULT '2024-01-05'       | 2024-01-05 00:00:00.000
          TIME DEFAULT '08:30:00'                | 08:30:00
          INT DEFAULT 1.5                        | unknown
          INT DEFAULT 1e2                        | unknown
          INT DEFAULT (1)                        | unknown
          INT NOT NULL AUTO_INCREMENT            | unknown
          DECIMAL(6,2) DEFAULT 0.125             | unknown
          FLOAT(6,2) DEFAULT 0.125               | unknown
          CHAR(9) DEFAULT 'a '                   | unknown
          VARCHAR(9) DEFAULT 'a' 'b'             | unknown
          VARCHAR(9) DEFAULT 7                   | unknown
          VARCHAR(9) CHARSET latin1 DEFAULT '名' | unknown
          ENUM('p','q') DEFAULT 'Q'              | unknown
          ENUM('2','1') DEFAULT 1                | unknown
          TEXT DEFAULT ''                        | unknown
          DATE NOT NULL                          | unknown
          DATETIME DEFAULT CURRENT_TIMESTAMP     | unknown
          TIMESTAMP DEFAULT '2024-01-05'         | unknown
          """)
  void knowsANewColumnsValueOnlyIfEveryServerStoresItAsWritten(String definition, String value) {
    Alteration.Result result = alter(table("*id int"), "ADD c " + definition).orElseThrow();
    assertThat(result.defaults().get("c")).isEqualTo(value);
    assertThat(result.changesRows()).isEqualTo(value == null);
  }

  @Test
  void tellsWhereEachColumnCameFromAndWhatFillsIt() {
    Alteration.Result result =
        alter(table("*id int; a int; b text"), "CHANGE a n INT, DROP b, ADD b INT AS (n)")
            .orElseThrow();

    assertThat(result.formerNames()).isEqualTo(Map.of("id", "id", "n", "a"));
    assertThat(result.expressions().get("b")).contains("`n`");
    assertThat(result.traits().generated()).containsExactly("b");
    assertThat(result.traits().rebuildsInPlace()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "int, BIGINT, false",
    "int, INT UNSIGNED, true",
    "char(4), CHAR(4) COLLATE utf8mb4_bin, true"
  })
  void tellsWhetherKeysMaySortInAnotherOrder(String before, String type, boolean reorders) {
    assertThat(alter(table("*id " + before), "MODIFY id " + type).orElseThrow().reordersKey())
        .isEqualTo(reorders);
  }

  @Test
  void mariaDbsJsonIsText() {
    assertThat(
            alter(table("*id int"), "ADD j JSON", new SqlMode(STRICT, true), "")
                .map(result -> Fixtures.print(result.whole())))
        .contains("*id int; j longtext");
  }

  private static TableDefinition table(String columns) {
    return Fixtures.definition(columns, "");
  }

  private static String verdict(Alteration.Result result) {
    return result.changesRows() ? "read" : result.defaults().isEmpty() ? "keep" : "fill";
  }

  private static Optional<Alteration.Result> alter(TableDefinition table, String clauses) {
    return alter(table, clauses, new SqlMode(STRICT, false), "");
  }

  private static Optional<Alteration.Result> alter(
      TableDefinition table, String clauses, SqlMode mode, String zone) {
    StatementEffect effect =
        StatementEffect.of(
            new LoggedStatement(
                "db", "ALTER TABLE t " + clauses, mode, zone, List.of(), false, false),
            name -> name);
    return effect.kind() == StatementEffect.Kind.ALTER
        ? Alteration.apply(table, effect.clauses(), new Alteration.Session(mode, zone))
        : Optional.empty();
  }
}
