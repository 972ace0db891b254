package io.lakehop.mysql.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.Column;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlTypeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      tinyint(1)                | SMALL_INTEGER | int
      mediumint unsigned        | SMALL_INTEGER | int
      int(11)                   | INTEGER       | int
      int(6) unsigned zerofill  | INTEGER       | long
      bigint                    | BIG_INTEGER   | long
      bigint unsigned           | BIG_INTEGER   | decimal(20,0)
      year(4)                   | YEAR          | int
      bit(1)                    | BIT           | boolean
      bit(31)                   | BIT           | int
      bit(32)                   | BIT           | long
      bit(64)                   | BIT           | decimal(20,0)
      decimal(38,2) unsigned    | DECIMAL       | decimal(38,2)
      decimal(39,2)             | DECIMAL       | string
      float(7,2)                | FLOAT         | float
      double                    | DOUBLE        | double
      date                      | DATE          | date
      datetime(6)               | DATETIME      | timestamp
      timestamp                 | TIMESTAMP     | timestamptz
      time(3)                   | TIME          | string
      longtext                  | TEXT          | string
      enum('a')                 | ENUM          | string
      set('a','b')              | SET           | string
      json                      | JSON          | string
      binary(16)                | PADDED_BYTES  | binary
      vector(3)                 | BYTES         | binary
      geomcollection            | BYTES         | binary
      uuid                      | UUID          | string
      inet6                     | INET6         | string
      """)
  void mapsATypeToOneThatHoldsAllItsValues(String type, MySqlType.Family family, String inTheLake) {
    Column column = MySqlType.column("c", type, null).orElseThrow();

    assertThat(MySqlType.of(column).family()).isEqualTo(family);
    assertThat(column.type()).hasToString(inTheLake);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "some_new_type |",
        "datetime /* mariadb-5.3 */ |",
        "text /*M!100301 COMPRESSED*/ | utf8mb4",
        "enum('a') | binary"
      })
  void refusesWhatItCannotReadFromTheBinlog(String type, String charset) {
    assertThat(MySqlType.column("c", type, charset)).isEmpty();
  }

  @Test
  void undoesTheEscapesInLabels() {
    assertThat(MySqlType.column("c", "enum('','it''s','a,b)','\\\\\\n\\0')", "utf8").orElseThrow())
        .returns(List.of("", "it's", "a,b)", "\\\n\0"), Column::labels)
        .returns("utf8mb3", Column::charset);
  }
}
