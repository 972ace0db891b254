package io.lakehop.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lakehop.flink.local.LocalFlink;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.sql.session.Script;
import io.lakehop.sql.session.Session;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements that Flink alone would answer wrongly, and their neighbours that must still work. */
@Isolated("It reads standard output")
class AnswersTest {
  private static LocalFlink flink;
  private static Session session;

  @BeforeAll
  static void createATable(@TempDir Path folder) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("lakehop.yaml"),
            """
            name: answers
            lake: {iceberg: {catalog: {type: hadoop, warehouse: '%s'}}}
            flink: {parallelism.default: 1}
            """
                .formatted(folder.resolve("warehouse")));
    Config config = ConfigReader.read(file, ConfigPart.LAKE).forQueries();
    flink = new LocalFlink(config, folder);
    session = new Session(config, null, flink, false, OutputFormat.RAW_CSV);
    run(
        """
        CREATE TABLE db.t AS SELECT 2 AS id, 4294967298 AS big, CAST(2.5 AS DECIMAL(5, 2)) AS cost,
          DATE '2024-01-05' AS d, TIMESTAMP '2024-01-05 10:00:00' AS ts, CAST('ab' AS STRING) AS s, ARRAY[500] AS a;
        USE db;
        CREATE TABLE prices (id INT, price DECIMAL(3, 1))
        """);
  }

  @AfterAll
  static void stop() {
    session.close();
    flink.close();
  }

  private static List<String> run(String script) throws Exception {
    PrintStream before = System.out;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    System.setOut(new PrintStream(out, true, UTF_8));
    try {
      for (Script.Statement statement : Script.split(script)) {
        session.run(statement);
      }
    } finally {
      System.setOut(before);
    }
    return out.toString(UTF_8).lines().toList();
  }

  private static List<String> row(String query) throws Exception {
    return List.of(run(query).get(1).split(",", -1));
  }

  /** A job's failure would have the problem as a cause. */
  private static void assertRefusedAtOnce(String statement, String advice) {
    assertThatThrownBy(() -> run(statement))
        .isInstanceOfSatisfying(
            TableProblem.class,
            problem -> assertThat(problem.problem().code()).isEqualTo(ProblemCode.BAD_QUERY))
        .hasMessageContaining(advice);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          id IN (1, 2.5)                            | INT, which can't hold 2.5. CAST the left side
          id NOT IN (2.5e0)                         | can't hold 2.5
          id IN ('2.5')                             | can't hold '2.5'
          id IN (2, 4294967298)                     | can't hold 4294967298
          id IN (cost)                              | can't hold every DECIMAL(5, 2)
          cost IN (2.501e0)                         | such as DOUBLE
          (s, id) IN (('ab', 2.5))                  | can't hold 2.5
          id >= ALL (2.5, 1)                        | can't hold 2.5
          CASE id WHEN 1, 2.5 THEN 1 END            | can't hold 2.5
          'a' IN (s)                                | such as STRING
          d IN ('2024-01-05 10:00:00')              | such as TIMESTAMP
          d < '2024-01-05 10:00:00'                 | drop that time of day
          d BETWEEN '2024-01-05 00:00:01' AND d     | drop that time of day
          CAST(500.25 AS TINYINT)                   | 500.25 is too large for TINYINT. Use a wider type
          CAST(-3000000000.5 AS INT)                | too large for INT
          CAST(99.96 AS DECIMAL(3, 1))              | too large for DECIMAL(3, 1)
          CAST(a AS ARRAY<TINYINT>)                 | one by one
          TRY_CAST(ARRAY[1, 500] AS ARRAY<TINYINT>) | one by one
          CAST(MAP[s, big] AS MAP<STRING, INT>)     | one by one
          CAST(ROW(a) AS ROW<x ARRAY<TINYINT>>)     | one by one
          CAST(ARRAY[ts] AS ARRAY<DATE>)            | one by one
          TIMESTAMPADD(YEAR, 100000000, d)          | a million years
          d + INTERVAL '999999999' YEAR(9)          | a million years
          d + 9999 * INTERVAL '9999' YEAR(4)        | a million years
          d + id * (id * INTERVAL '1' MONTH)        | Multiply the numbers first
          ts + CAST(id AS INTERVAL DAY)             | Write n * INTERVAL '1' DAY
          DATE_FORMAT(ts, '%Y-%m')                  | write 'yyyy-MM-dd HH:mm:ss'
          FROM_UNIXTIME(id, '%Y')                   | a pattern of MySQL's
          UNIX_TIMESTAMP(s, '%Y')                   | a pattern of MySQL's
          TO_DATE(s, '%d.%m.%Y')                    | a pattern of MySQL's
          TO_TIMESTAMP(s, '%H:%i')                  | a pattern of MySQL's
          """)
  void anExpressionIsRefusedWithTheWayThatWorks(String expression, String advice) {
    assertRefusedAtOnce("SELECT " + expression + " FROM t", advice);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 1 FROM t x JOIN t y ON x.id IN (2.5)",
        "SELECT id AS k FROM t ORDER BY k IN (2.5)",
        "SELECT COUNT(*) OVER (ORDER BY id IN (2.5)) FROM t",
        "SELECT 1 FROM t GROUP BY ROLLUP(id IN (2.5))",
        "WITH w AS (SELECT (SELECT MAX(id) FROM t WHERE id IN (2.5))) SELECT * FROM w",
        "CREATE TEMPORARY VIEW v AS SELECT id FROM t WHERE id IN (2.5)",
        "CREATE TABLE copied AS SELECT id FROM t WHERE id IN (2.5)",
        "INSERT INTO prices (id) SELECT id FROM t WHERE id IN (2.5)"
      })
  void itIsFoundWhereverItStands(String statement) {
    assertRefusedAtOnce(statement, "can't hold 2.5");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "VALUES (1, 1.5), (2, 99.96)",
        "(price, id) VALUES (-99.96, 1)",
        "(price) SELECT 99.96 AS p FROM t"
      })
  void anInsertWritesNoNullForANumberThatRoundsOver(String rest) {
    assertRefusedAtOnce("INSERT INTO prices " + rest, "99.96 is too large for DECIMAL(3, 1)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          CAST(x AS TINYINT)                     ; 500.25 is too large for 8 bits
          CAST(ROW(x) AS ROW<y TINYINT>)         ; 500.25 is too large for 8 bits
          TIMESTAMPADD(MONTH, big, d)            ; 4294967298 is too large a count
          d + (big + 0) * INTERVAL '1' MONTH     ; 4294967298 is too large a count
          d + INTERVAL '1' MONTH * big           ; 4294967298 is too large a count
          d + INTERVAL big MONTH                 ; 4294967298 is too large a count
          DATE_FORMAT(ts, '%Y' || s)             ; a pattern of MySQL's
          """)
  void whatOnlyARowCanTellFailsAtThatRow(String expression, String message) {
    String query = "SELECT " + expression + " FROM (SELECT 500.25 AS x, * FROM t)";
    assertThat(Session.explain(catchThrowable(() -> run(query)))).contains(message);
  }

  @Test
  void listsAndCastsThatLoseNothingAreAnswered() throws Exception {
    assertThat(
            row(
                """
                SELECT id IN (1, 2.0), id IN ('2'), cost IN (2.501, 3), big IN (id, NULL), d IN ('2024-01-05'),
                  CAST(id AS DECIMAL(38, 10)) IN (1, 2.5), CAST('a' AS STRING) IN (s),
                  CAST(2.55 AS DECIMAL(3, 1)) = 2.6, CAST(-2.5 AS INT), (CAST(cost AS TINYINT)),
                  CAST(ARRAY[1] AS ARRAY<TINYINT>), CAST(a AS ARRAY<BIGINT>),
                  DATE_FORMAT(ts, 'yyyy''%''MM%'), DATE_FORMAT(ts, CASE WHEN s LIKE '%b' THEN 'yyyy' ELSE 'MM' END),
                  CAST(LOCALTIMESTAMP AS DATE) > d, `LAG`(NULLIF(id, 2), 0, 0) OVER (ORDER BY id)
                FROM t
                """))
        .containsExactly(
            "true",
            "true",
            "false",
            "",
            "true",
            "false",
            "false",
            "true",
            "-2",
            "2",
            "[1]",
            "[500]",
            "2024%01%",
            "2024",
            "true",
            "");
  }

  @Test
  void guardsLeaveDatesGroupsAndPushedFiltersAsTheyAre() throws Exception {
    assertThat(
            row(
                """
                SELECT d + id * INTERVAL '1' DAY,\r\t(INTERVAL '1' DAY * t.id) + d, -- * (
                  d - (id + 1) * (INTERVAL '1' MONTH) * 2, d + INTERVAL -(id - 1) DAY,
                  d + INTERVAL '1' DAY * CASE WHEN id > 1 THEN 1 ELSE 2 END,
                  TIMESTAMPADD(WEEK, CAST(MAX(cost) AS TINYINT) * id, d), CAST(cost AS TINYINT)
                FROM t GROUP BY d, id, CAST(cost AS TINYINT) ORDER BY CAST(cost AS TINYINT)
                """))
        .containsExactly(
            "2024-01-07",
            "2024-01-07",
            "2023-07-05",
            "2024-01-04",
            "2024-01-06",
            "2024-02-02",
            "2");
    assertThat(
            run("EXPLAIN SELECT id FROM t WHERE d > TIMESTAMPADD(DAY, 1 + 1, DATE '2020-01-01')"))
        .anyMatch(line -> line.contains("filter=[>(d, 2020-01-03)]"));
  }

  /** Only a computed column gets this cast past the validation. */
  @Test
  void codeThatCanNotBeRepairedDoesNotRun() throws Exception {
    run(
        """
        CREATE TEMPORARY TABLE made (times ARRAY<TIMESTAMP(3)>, dates AS CAST(times AS ARRAY<DATE>))
        WITH ('connector' = 'datagen', 'number-of-rows' = '1')
        """);
    assertThat(Session.explain(catchThrowable(() -> run("SELECT dates FROM made"))))
        .contains("its code for it can't be mended");
  }

  @Test
  void aRepairCanNotBeSetAside() throws Exception {
    assertRefusedAtOnce("DROP TEMPORARY SYSTEM FUNCTION `sum`", "can't be dropped");
    try {
      run(
          """
          SET 'execution.runtime-mode' = 'streaming';
          SET 'table.exec.mini-batch.size' = '10';
          SET 'table.exec.mini-batch.allow-latency' = '1s';
          SET 'table.exec.mini-batch.enabled' = 'true'
          """);
      assertThat(
              Session.explain(
                  catchThrowable(
                      () -> run("SELECT COUNT(*) FROM (VALUES 1, 2) v(x) WHERE x > RAND() + 5"))))
          .contains("Set table.exec.mini-batch.enabled to false");
    } finally {
      run("RESET");
    }
  }
}
