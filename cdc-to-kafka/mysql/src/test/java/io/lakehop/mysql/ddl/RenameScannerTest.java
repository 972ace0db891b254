package io.lakehop.mysql.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.binlog.SqlMode;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RenameScannerTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      value = {
        "rename table a to b, x.c WAIT 5 TO `y`.`d``e` | db.a db.b {}; x.c y.d`e {}",
        "/* RENAME TABLE p TO q */ ALTER ONLINE TABLE IF EXISTS a RENAME AS x.b | db.a x.b {}",
        "ALTER TABLE a CHANGE COLUMN IF EXISTS `To` 名 TEXT COMMENT 'CHANGE x y' | db.a db.a {to=名}",
        "ALTER TABLE \"a\" /*!80000 RENAME COLUMN \"x\" TO y */, RENAME b | db.a db.b {x=y}",
        "ALTER TABLE a EXCHANGE PARTITION p WITH TABLE b | db.a db.b {}; db.b db.a {}",
        "ALTER TABLE a RENAME INDEX i TO j, ADD `change` INT | ^^",
        "CREATE TABLE a (`rename` INT) | ^^"
      })
  void findsWhatMovesValuesToAnotherName(String sql, String expected) {
    assertThat(
            RenameScanner.scan(
                    new LoggedStatement(
                        "db", sql, new SqlMode(0, true), "", List.of(), false, false))
                .stream()
                .map(rename -> rename.from() + " " + rename.to() + " " + rename.columns())
                .collect(Collectors.joining("; ")))
        .isEqualTo(expected);
  }
}
