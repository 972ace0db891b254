package io.lakehop.mysql.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import java.util.List;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expressions are as MariaDB 10.11 and MySQL 8.4 print them. */
class GeneratedColumnsTest {
  private static Column column(String name, String type) {
    return MySqlType.column(name, type, type.contains("char") ? "utf8mb4" : null).orElseThrow();
  }

  private static List<GeneratedColumns.Source> table(String expression, boolean isVirtual) {
    return List.of(
        new GeneratedColumns.Source(column("at", "timestamp"), "", false),
        new GeneratedColumns.Source(column("dt", "datetime"), "", false),
        new GeneratedColumns.Source(column("c", "char(2)"), "", false),
        new GeneratedColumns.Source(column("t", "time"), "", false),
        new GeneratedColumns.Source(column("s", "varchar(9)"), "", false),
        new GeneratedColumns.Source(column("unsent", "date"), "cast(`at` as date)", true),
        new GeneratedColumns.Source(column("g", "varchar(99)"), expression, isVirtual));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "true | concat(`s`,'it\\'s now() `at`') | row",
        "false | concat(`s`,_utf8mb4\\'it\\\\\\'s now() `at`\\') | row",
        "false | json_unquote(json_extract(`s`,_utf8mb4\\'$.a\\')) | row",
        "false | if((`at` is null),1,NULL) | row",
        "true | if(`at` is not null,1,NULL) | row",
        "true | case when `s` in (1,2) then `s` MOD 2 end | row",
        "true | octet_length(`c`) | settings",
        "true | cast(`dt` as date) | settings",
        "true | cast(`s` / 3 as decimal(9,2)) | settings",
        "true | cast(`at` as date) | zone",
        "true | year(`unsent`) | zone",
        "true | ifnull(unix_timestamp(`at`),0) | row",
        "true | convert_tz(`dt`,'+00:00','+09:00') | settings",
        "true | convert_tz(`at`,'+00:00','+09:00') | zone",
        "true | cast(`t` as datetime) | zone",
        "true | timestamp(`t`) | zone",
        "true | `t` < `dt` | zone",
        "true | timestamp(`dt`,`t`) | settings",
        "true | hour(`t`) | settings",
        "true | addtime(`t`,`s`) | settings",
        "true | `t` + interval `s` minute | settings",
        "true | addtime(`t`,`s`) < `dt` | zone",
        "true | dayname(`dt`) | zone",
        "false | date_format(`dt`,_utf8mb4\\'%d %b\\') | zone",
        "true | date_format(`dt`,'%Y-%m') | settings",
        "true | week(cast(`dt` as date)) | zone",
        "false | week(cast(`dt` as date),0) | settings",
        "true | yearweek(`dt`,0) | settings",
        "true | `t` > '10:00' | settings",
        "true | unix_timestamp(`dt`) | zone",
        "false | from_unixtime(`s`) | zone",
        "true | current_timestamp() | zone",
        "true | @`x` | zone",
        "true | some_new_function(`s`) | zone"
      })
  void tellsWhatAValueDependsOn(boolean mariaDb, String expression, String dependence) {
    assertThat(new GeneratedColumns(table(expression, false), mariaDb).recomputed())
        .isEqualTo(dependence.equals("row") ? List.of() : List.of("g"));
    TableSchema sent =
        new TableSchema(
            new TableName("db", "t"), 1, List.of(column("g", "varchar(99)")), List.of(), 0);
    Throwable refusal =
        Assertions.catchThrowable(
            () -> new GeneratedColumns(table(expression, true), mariaDb).check(sent));
    if (dependence.equals("zone")) {
      assertThat(refusal).hasMessageContaining("exclude: [g]");
    } else {
      assertThat(refusal).isNull();
    }
  }
}
