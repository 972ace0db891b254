package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableState;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs every case through two pipelines: one that is up while each step happens, and one that is
 * started after it. Chunks are two rows long, so that each kind of key has to bound one.
 */
@Order(1) // The longest, so the others run beside it.
class CasesTest {
  private static final long SEED = Long.getLong("seed", 1);

  private final Map<TableName, TableState.Counts> firstCounts = new HashMap<>();
  private final Set<String> inHive = new HashSet<>();
  private final SoftAssertions failures = new SoftAssertions();

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL_8_4"})
  void sparkReadsWhatMySqlHoldsAfterEveryStep(Flavor flavor) throws IOException {
    Database mysql = Servers.mysql(flavor);
    List<Case> cases =
        Stream.concat(Case.fromFiles().stream(), RandomCases.of(mysql, SEED).stream())
            .filter(each -> each.runsOn(mysql.server()))
            .toList();
    cases.stream()
        .filter(each -> goesToHive(each, mysql))
        .forEach(each -> inHive.add(each.database()));
    cases.forEach(each -> mysql.create(each.database(), each.steps().get(0)));
    try (Mirror live = mirror("live_" + flavor, mysql, cases);
        Mirror stopped = mirror("stopped_" + flavor, mysql, cases)) {
      Run running = live.start("run");
      for (int step = 0; ; step++) {
        int number = step;
        List<Case> stepping = cases.stream().filter(each -> each.steps().size() > number).toList();
        if (stepping.isEmpty()) {
          break;
        }
        if (step > 0) {
          stepping.forEach(
              each -> mysql.run("USE " + each.database() + "; " + each.steps().get(number)));
        }
        stopped.sync();
        live.awaitCaughtUp(running);
        live.log()
            .tables()
            .forEach(state -> firstCounts.putIfAbsent(state.table(), state.counts()));
        for (TableName table : tables(mysql, stepping)) {
          Contents expected = Contents.expected(mysql, table);
          for (Mirror mirror : List.of(live, stopped)) {
            String what = table + " after step " + step + " in " + mirror.folder.getFileName();
            failures.check(
                () ->
                    mirror.spark("SELECT * FROM " + table.quoted()).assertEqualTo(expected, what));
            if (inHive.contains(table.database())) {
              failures.check(() -> mirror.assertEqualInHive(table, expected, what));
            }
          }
        }
      }
      running.terminate().exits(0);
      assertChangesCameByBinlog(live);
      assertTopicsMatchAFreshRead(
          live, mirror("fresh_" + flavor, mysql, cases), tables(mysql, cases));
      failures.assertAll();
      assertThat(live.start("verify").exits(0).out()).contains("Verified");
    }
  }

  /** Reading a table again also ends equal, and would hide a binlog decoder that does not work. */
  private void assertChangesCameByBinlog(Mirror live) {
    for (TableState state : live.log().tables()) {
      if (state
          .table()
          .database()
          .matches(
              "case_(type_(?!enum_labels)|random_|key_(?!cascade|shared)|binlog_compressed).*")) {
        failures
            .assertThat(state.counts().changed())
            .as("changes to %s", state.table())
            .isPositive();
        failures
            .assertThat(state.counts().read())
            .as("rows read from %s", state.table())
            .isEqualTo(firstCounts.get(state.table()).read());
      }
    }
  }

  /** A row has the same bytes whether it came by a read or by the binlog. */
  private void assertTopicsMatchAFreshRead(Mirror live, Mirror fresh, List<TableName> tables) {
    try (fresh) {
      fresh.start("cdc-to-kafka", "--until-caught-up").exits(0);
      for (TableName table : tables) {
        failures
            .assertThat(live.upserted(table))
            .as("the topic of %s", table)
            .isEqualTo(fresh.upserted(table));
      }
    }
  }

  private static List<TableName> tables(Database mysql, List<Case> cases) {
    return cases.stream().flatMap(each -> mysql.tables(each.database()).stream()).toList();
  }

  /** Hop 2 can't tell the servers apart, so each case goes to Hive from one of them. */
  private static boolean goesToHive(Case each, Database mysql) {
    return mysql.server().isMariaDb() || !each.server().isEmpty();
  }

  private static Mirror mirror(String name, Database mysql, List<Case> cases) {
    Mirror mirror =
        new Mirror(name, mysql, "case_*")
            .replace("chunk-rows: 100000", "chunk-rows: 2")
            .withHive()
            .append("tables:");
    for (Case each : cases) {
      if (!goesToHive(each, mysql)) {
        mirror.append("  " + each.database() + ".*: {targets: iceberg}");
      }
      each.tableConfigs()
          .forEach(
              (table, config) ->
                  mirror.append("  " + each.database() + "." + table + ": " + config));
    }
    return mirror;
  }
}
