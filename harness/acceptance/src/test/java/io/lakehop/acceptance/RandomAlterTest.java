package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.mysql.binlog.BinlogScan;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.ddl.Alteration;
import io.lakehop.mysql.ddl.StatementEffect;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.schema.TableDefinition;
import io.lakehop.stack.MySqlServer.Flavor;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The table definition that hop 1 works out from an ALTER's text equals the server's. A whole
 * pipeline would hide a mistake here, since it takes a new snapshot of a table whose definition
 * differs.
 */
class RandomAlterTest {
  private static final TableName TABLE = new TableName("alteration", "t");

  private final SoftAssertions failures = new SoftAssertions();

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL_8_4"})
  void randomStatementsAgreeWithTheServer(Flavor flavor) {
    Servers.assumeChosen(flavor);
    Database mysql = Servers.mysql(flavor);
    int statements = Integer.getInteger("statements", flavor == Flavor.MARIADB ? 200 : 25);
    Random random = new Random(Long.getLong("seed", 1));
    RandomSql sql = new RandomSql(random, mysql, TABLE.database());
    mysql.create(TABLE.database(), "");
    mysql.defineSummerZone();
    int followed = 0;
    try (Mirror mirror = new Mirror("alteration_" + flavor, mysql, TABLE.database());
        MySqlSession session = MySqlSession.open(mirror.read().requireMysql())) {
      InformationSchema catalog = new InformationSchema(session, mirror.read());
      MySqlConfig config = mirror.read().requireMysql();
      for (int i = 0; i < statements; i++) {
        if (i % 20 == 0) {
          run(mysql, "DROP TABLE IF EXISTS t; " + sql.create("t"));
        }
        run(mysql, sql.zone() + sql.insert("t"));
        followed += isFollowed(mysql, catalog, config, sql.inSomeSession(sql.alter("t"))) ? 1 : 0;
      }
    }
    failures.assertAll();
    assertThat(followed).isGreaterThan(statements / 10);
  }

  private static boolean run(Database mysql, String script) {
    return mysql.attempt("USE alteration; SET sql_mode = ''; " + script);
  }

  private boolean isFollowed(
      Database mysql, InformationSchema catalog, MySqlConfig config, String alter) {
    TableDefinition before = catalog.define(TABLE).orElseThrow();
    Contents rows = Contents.expected(mysql, TABLE);
    BinlogPosition start = mysql.position();
    if (!run(mysql, alter)) {
      return false;
    }
    List<LoggedStatement> logged = new ArrayList<>();
    BinlogScan.statements(
        config,
        start,
        mysql.position(),
        Run.PATIENCE,
        (position, statement) -> logged.add(statement));
    logged.removeIf(statement -> !statement.database().equals(TABLE.database()));
    if (logged.isEmpty()) {
      return false;
    }
    LoggedStatement statement = logged.get(0);
    StatementEffect effect = StatementEffect.of(statement, name -> name);
    failures.assertThat(effect.touches().test(TABLE)).as(alter).isTrue();
    Alteration.Result result =
        effect.kind() == StatementEffect.Kind.ALTER
            ? Alteration.apply(
                    before,
                    effect.clauses(),
                    new Alteration.Session(statement.mode(), catalog.zone(statement.timeZone())))
                .orElse(null)
            : null;
    if (result == null) {
      return false;
    }
    TableDefinition after = catalog.define(TABLE).orElseThrow();
    String what = "%s%non %s%ngives %s%nand not %s".formatted(alter, before, after, result);
    failures
        .assertThat(DefinitionComparison.encodeAlike(result.whole(), after.schema()))
        .as("%s", what)
        .isTrue();
    failures.assertThat(result.whole().key()).as("%s", what).isEqualTo(after.schema().key());
    failures
        .assertThat(result.traits().defaultCharset())
        .as("%s", what)
        .isEqualTo(after.traits().defaultCharset());
    if (!result.changesRows()) {
      List<List<String>> now = Contents.expected(mysql, TABLE).rows();
      for (Column column : after.schema().columns()) {
        String filled = result.defaults().get(column.name());
        if (filled != null) {
          failures.assertThat(othersThan(filled, column, mysql)).as("%s", what).isEmpty();
          now.forEach(row -> row.set(after.schema().columns().indexOf(column), null));
        }
      }
      failures
          .assertThat(now)
          .as("%s", what)
          .containsExactlyInAnyOrderElementsOf(
              rows.rows().stream().map(row -> moved(row, before.schema(), result)).toList());
    }
    return true;
  }

  /** The values in a column that the server prints otherwise. A number may have other zeros. */
  private static List<String> othersThan(String value, Column column, Database mysql) {
    boolean isNumber = column.mysqlType().matches("(\\w*int|bit|decimal|float|double)\\b.*");
    String printed = isNumber ? "%s + 0" : "CAST(%s AS CHAR CHARACTER SET utf8mb4)";
    UnaryOperator<String> spelling =
        text ->
            isNumber && text != null
                ? new BigDecimal(text)
                    .round(
                        column.mysqlType().startsWith("float")
                            ? MathContext.DECIMAL32
                            : MathContext.UNLIMITED)
                    .stripTrailingZeros()
                    .toPlainString()
                : text;
    return mysql
        .query(
            "SELECT "
                + printed.formatted(TableName.quote(column.name()))
                + " FROM "
                + TABLE.quoted())
        .stream()
        .map(row -> spelling.apply(row.get(0)))
        .filter(found -> !spelling.apply(value).equals(found))
        .toList();
  }

  private static List<String> moved(
      List<String> row, TableSchema before, Alteration.Result result) {
    return result.whole().columns().stream()
        .map(column -> result.formerNames().get(column.name()))
        .map(former -> former == null ? null : row.get(before.sourceNames().indexOf(former)))
        .toList();
  }
}
