package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.cdc.binlog.LoggedStatement;
import io.lakehop.cdc.ddl.Alteration;
import io.lakehop.cdc.ddl.StatementEffect;
import io.lakehop.cdc.server.Catalog;
import io.lakehop.cdc.server.Definition;
import io.lakehop.cdc.server.Definitions;
import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.stack.MySqlServer.Flavor;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What is worked out from an ALTER's text is what the server makes of it. A pipeline would hide a
 * mistake here, since it reads a table again that the server describes otherwise.
 */
class AlterationTest {
  private static final TableName TABLE = new TableName("alteration", "t");
  private static final long STRICT_ALL_TABLES = 1 << 22;

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL_8_4"})
  void randomStatementsAgreeWithTheServer(Flavor flavor) {
    Database mysql = Servers.mysql(flavor);
    int statements = Integer.getInteger("statements", flavor == Flavor.MARIADB ? 200 : 25);
    Random random = new Random(Long.getLong("seed", 1));
    RandomSql sql = new RandomSql(random, mysql, TABLE.database());
    mysql.create(TABLE.database(), "");
    int followed = 0;
    try (Mirror mirror = new Mirror("alteration_" + flavor, mysql, TABLE.database());
        MySqlSession session = MySqlSession.open(mirror.read().requireMysql())) {
      Catalog catalog = new Catalog(session, mirror.read());
      for (int i = 0; i < statements; i++) {
        if (i % 20 == 0) {
          run(mysql, "DROP TABLE IF EXISTS t; " + sql.create("t"));
        }
        run(mysql, sql.insert("t"));
        followed += isFollowed(mysql, catalog, sql.alter("t"), random.nextBoolean()) ? 1 : 0;
      }
    }
    assertThat(followed).isGreaterThan(statements / 10);
  }

  private static boolean run(Database mysql, String script) {
    return mysql.attempt("USE alteration; SET sql_mode = '', sql_log_bin = 0; " + script);
  }

  private static boolean isFollowed(Database mysql, Catalog catalog, String alter, boolean strict) {
    Definition before = catalog.define(TABLE).orElseThrow();
    Contents rows = Contents.expected(mysql, TABLE);
    if (!run(mysql, (strict ? "SET sql_mode = 'STRICT_ALL_TABLES'; " : "") + alter)) {
      return false;
    }
    StatementEffect effect =
        StatementEffect.of(
            new LoggedStatement("alteration", alter, strict ? STRICT_ALL_TABLES : 0, false, false),
            name -> name);
    Alteration.Result result =
        effect.kind() == StatementEffect.Kind.ALTER
            ? Alteration.apply(before, effect.clauses(), strict, catalog.isMariaDb()).orElse(null)
            : null;
    if (result == null) {
      return false;
    }
    Definition after = catalog.define(TABLE).orElseThrow();
    String what = "%s%non %s%ngives %s%nand not %s".formatted(alter, before, after, result);
    assertThat(Definitions.encodeAlike(result.whole(), after.schema())).as("%s", what).isTrue();
    assertThat(result.whole().key()).as("%s", what).isEqualTo(after.schema().key());
    assertThat(result.traits().defaultCharset())
        .as("%s", what)
        .isEqualTo(after.traits().defaultCharset());
    if (!result.changesRows()) {
      assertThat(Contents.expected(mysql, TABLE).rows())
          .as("%s", what)
          .containsExactlyInAnyOrderElementsOf(
              rows.rows().stream().map(row -> moved(row, before.schema(), result)).toList());
    }
    return true;
  }

  private static List<String> moved(
      List<String> row, TableSchema before, Alteration.Result result) {
    return result.whole().columns().stream()
        .map(column -> result.formerNames().get(column.name()))
        .map(former -> former == null ? null : row.get(before.sourceNames().indexOf(former)))
        .toList();
  }
}
