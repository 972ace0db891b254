package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.error.Problem;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs each {@link Case} through two pipelines: a live one that is up while each step happens, and
 * a stopped one that starts only after the step, for the cases where that makes a difference.
 * Snapshot chunks are two rows long, so that each kind of key has to bound a chunk.
 *
 * <p>The default suite runs every case on MariaDB. On MySQL 8.4, which is slow where it is
 * emulated, it runs the cases that are likeliest to differ. Its stopped pipelines write only
 * Iceberg. {@code -Pfull} or {@code -Dserver} runs all cases on each server, into both targets.
 *
 * <p>With {@code -Dhistories=N}, it runs that many random histories on each server, from {@code
 * -Dseed} on, and no other case.
 */
@Order(1) // The longest, so the others run beside it.
class CasesTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final Integer HISTORIES = Integer.getInteger("histories");
  private static final boolean RUNS_ALL =
      Suite.isFull() || HISTORIES != null || System.getProperty("server") != null;
  private static final String DIFFERS_BY_SERVER =
      "(type|binlog|random|graph)_.*|key_cascade_chain|ddl_(add_column|hidden_columns)";

  private static final String SHAPES_A_TOPIC =
      "type_.*|ddl_(add_column|change_key|change_type|odd_names|rename_and_drop|reserved_names|truncate)";

  private final Map<TableName, Long> firstReads = new HashMap<>();
  private final SoftAssertions failures = new SoftAssertions();
  private Database mysql;
  private List<Case> cases;

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL_8_4"})
  void sparkReadsWhatMySqlHoldsAfterEveryStep(Flavor flavor) throws IOException {
    Servers.assumeChosen(flavor);
    mysql = Servers.mysql(flavor);
    mysql.defineSummerZone();
    cases = cases();
    cases.forEach(each -> mysql.create(each.database(), ""));
    cases.forEach(each -> each.steps().get(0).accept(mysql));
    try (Mirror live = mirror("live_" + flavor, true);
        Mirror stopped = forRestarts(mirror("stopped_" + flavor, RUNS_ALL))) {
      Run running = live.start("run");
      int steps = cases.stream().mapToInt(each -> each.steps().size()).max().orElseThrow();
      for (int step = 0; step < steps; step++) {
        int number = step;
        List<Case> stepping = cases.stream().filter(each -> each.steps().size() > number).toList();
        if (step > 0) {
          stepping.forEach(each -> each.steps().get(number).accept(mysql));
        }
        stopped.syncAllowingBlocks();
        live.awaitCaughtUp(running);
        live.log()
            .tables()
            .forEach(state -> firstReads.putIfAbsent(state.table(), state.counts().read()));
        for (Case each : stepping) {
          // The first snapshot is the same in both pipelines, so only one is compared.
          compare(
              each, step, step > 0 && needsRestarts(each) ? List.of(live, stopped) : List.of(live));
        }
      }
      running.terminate().exits(0);
      cases.forEach(each -> assertChangesCameByBinlog(each, live));
      cases.stream()
          .filter(this::needsRestarts)
          .forEach(each -> assertChangesCameByBinlog(each, stopped));
      assertThat(live.log().knownTables())
          .extracting(TableName::table)
          .noneMatch(name -> name.matches("_._.*"));
      assertTopicsMatchAFreshRead(live, mirror("fresh_" + flavor, true));
      assertSqlReadsTheTopics(live);
      failures.assertAll();
      assertThat(live.start("verify").exits(0).out()).contains("Verified");
    }
  }

  private List<Case> cases() throws IOException {
    int histories = Objects.requireNonNullElse(HISTORIES, 2);
    List<Case> all = new ArrayList<>();
    if (HISTORIES == null) {
      all.addAll(Case.fromFiles());
      all.addAll(RandomCases.of(mysql, SEED));
      all.add(RandomGraph.asCase(SEED + (mysql.server().isMariaDb() ? 0 : 1)));
    }
    long first = mysql.server().isMariaDb() ? SEED : SEED + histories;
    LongStream.range(first, first + histories)
        .forEach(seed -> all.add(RandomHistory.of(mysql, seed)));
    return all.stream().filter(each -> each.runsOn(mysql.server())).filter(this::isChosen).toList();
  }

  private boolean isChosen(Case each) {
    return RUNS_ALL
        || mysql.server().isMariaDb()
        || !each.server().isEmpty()
        || each.name().matches(DIFFERS_BY_SERVER);
  }

  private List<TableName> tables(Case each) {
    return mysql.tables(each.database()).stream()
        .filter(table -> !table.table().endsWith("_old"))
        .toList();
  }

  /** Compares a case with each pipeline, of which the live one comes first. */
  private void compare(Case each, int step, List<Mirror> mirrors) {
    List<Case.Block> blocks =
        each.blocks().stream().filter(block -> block.steps().contains(step)).toList();
    for (Case.Block block : blocks) {
      TableName table = new TableName(each.database(), block.table());
      mirrors.forEach(
          mirror ->
              failures
                  .assertThat(problem(mirror, table))
                  .as("%s after step %d", table, step)
                  .contains(block.text()));
    }
    for (TableName table : tables(each)) {
      if (blocks.stream().anyMatch(block -> block.table().equals(table.table()))) {
        continue;
      }
      Contents expected = Contents.expected(mysql, table);
      for (Mirror mirror : mirrors) {
        String what = table + " after step " + step + " in " + mirror.folder.getFileName();
        failures.assertThat(problem(mirror, table)).as(what).isEmpty();
        failures.check(
            () -> mirror.spark("SELECT * FROM " + table.quoted()).assertEqualTo(expected, what));
        if (goesToHive(each) && (RUNS_ALL || mirror == mirrors.get(0))) {
          failures.check(() -> mirror.assertEqualInHive(table, expected, what));
        }
      }
    }
  }

  private static String problem(Mirror mirror, TableName table) {
    return mirror
        .log()
        .table(table)
        .flatMap(mirror.log()::problem)
        .map(Problem::message)
        .orElse("");
  }

  /**
   * A second snapshot would also end equal, and so would hide a binlog decoder that does not work.
   */
  private void assertChangesCameByBinlog(Case each, Mirror mirror) {
    for (TableName table : tables(each)) {
      if (table.table().matches(each.readOnce())) {
        TableState.Counts counts = mirror.log().table(table).orElseThrow().counts();
        failures.assertThat(counts.changed()).as("changes to %s", table).isPositive();
        failures
            .assertThat(counts.read())
            .as("rows read from %s", table)
            .isEqualTo(firstReads.get(table));
      }
    }
  }

  /**
   * A row must have the same bytes in Kafka whether it came from a snapshot or from the binlog.
   * After a schema change, only the keys are compared.
   */
  private void assertTopicsMatchAFreshRead(Mirror live, Mirror fresh) {
    try (fresh) {
      fresh
          .replace("chunk-rows: 2", "chunk-rows: 1000")
          .start("cdc-to-kafka", "--until-caught-up")
          .exits(0);
      for (TableName table : cases.stream().flatMap(each -> tables(each).stream()).toList()) {
        Map<String, String> rows = live.upserted(table);
        Map<String, String> expected = fresh.upserted(table);
        failures.assertThat(rows.keySet()).as("the keys of %s", table).isEqualTo(expected.keySet());
        if (live.log().schemas(table).size() == 1) {
          failures.assertThat(rows).as("the topic of %s", table).isEqualTo(expected);
        }
      }
    }
  }

  /** The topics now hold records of every schema and generation that their tables have had. */
  private void assertSqlReadsTheTopics(Mirror live) {
    try (Sql sql = new Sql(live)) {
      for (Case each : cases) {
        if (HISTORIES == null
            && (RUNS_ALL || (goesToHive(each) && each.name().matches(SHAPES_A_TOPIC)))) {
          tables(each)
              .forEach(
                  table ->
                      failures.check(
                          () ->
                              sql.assertHolds(
                                  "kafka." + table.quoted(), Contents.expected(mysql, table))));
        }
      }
    }
  }

  /**
   * Hop 2 can't tell the servers apart, so each case goes to Hive from only one server. A long run
   * of histories tests hop 1, and leaves Hive out.
   */
  private boolean goesToHive(Case each) {
    return HISTORIES == null && (mysql.server().isMariaDb() || !each.server().isEmpty());
  }

  private boolean needsRestarts(Case each) {
    return each.needsRestartsOn(mysql.server());
  }

  private Mirror forRestarts(Mirror mirror) {
    List<String> left =
        cases.stream()
            .filter(each -> !needsRestarts(each))
            .map(each -> each.database() + ".*")
            .toList();
    return mirror.replace("  user: cdc", "  user: cdc\n  exclude: " + left);
  }

  private Mirror mirror(String name, boolean writesHive) {
    Mirror mirror =
        new Mirror(name, mysql, "case_*")
            .replace("chunk-rows: 100000", "chunk-rows: 2")
            .withHive()
            .append("tables:");
    for (Case each : cases) {
      if (!writesHive || !goesToHive(each)) {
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
