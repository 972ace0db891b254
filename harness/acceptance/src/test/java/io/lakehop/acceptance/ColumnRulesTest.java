package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.cli.print.StatusText;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState;
import io.lakehop.stack.MySqlServer.Flavor;
import io.lakehop.verify.check.Plan;
import io.lakehop.verify.compare.Verifier;
import io.lakehop.verify.compare.VerifyReport;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

/**
 * Excluded and masked values never leave MySQL. Each such value has the word "private" in it, which
 * the tests search for.
 */
class ColumnRulesTest {
  private static final String KEY = "0123456789abcdef-one";
  private static final String PEOPLE = "(id INT PRIMARY KEY, note VARCHAR(40), email VARCHAR(40))";
  private static final List<String> TYPES =
      List.of(
          "VARCHAR(30) CHARSET latin1 | 'private \"é\\\\' | private \"é\\",
          "TEXT | 'private 名\\n' | private 名\n",
          "INT(8) ZEROFILL | 420 | 420",
          "BIGINT UNSIGNED | 18446744073709551615 | 18446744073709551615",
          "DECIMAL(10,3) | -420.500 | -420.5",
          "DECIMAL(50,2) | 420 | 420",
          "FLOAT | 0.1 | 0.1",
          "DOUBLE | 1e21 | 1000000000000000000000",
          "BIT(1) | 1 | 1",
          "BIT(9) | 420 | 420",
          "YEAR | 2020 | 2020",
          "DATE | '0000-00-00' | 0000-00-00",
          "DATETIME(3) | '2020-01-10 10:00:00' | 2020-01-10 10:00:00",
          "TIMESTAMP(6) NULL | '2020-01-10 10:00:00.25' | 2020-01-10 10:00:00.25",
          "TIME | '-10:00:00' | -10:00:00",
          "ENUM('a','b') | 'b' | b",
          "JSON | '{\"a\": \"private\"}' | {\"a\": \"private\"}",
          "VARBINARY(9) | 'private' | private");

  private static Mirror mirror(String name, Database mysql, String script, String tables) {
    mysql.create(name, script);
    return new Mirror(name, mysql, name)
        .replace("  user: cdc", "  user: cdc\n  hash-key: " + KEY)
        .append("tables:\n" + tables.indent(2));
  }

  private static String peopleTables(Collection<String> names) {
    return names.stream()
        .map(
            name ->
                "CREATE TABLE %1$s %2$s; INSERT INTO %1$s VALUES (1, 'n', 'private'); "
                    .formatted(name, PEOPLE))
        .collect(Collectors.joining());
  }

  private static String hmac(String key, String value) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key.getBytes(UTF_8), "HmacSHA256"));
    return HexFormat.of().formatHex(mac.doFinal(value.getBytes(UTF_8)));
  }

  private static void assertNothingPrivateIn(Mirror mirror) {
    assertThat(InProcess.everythingInKafka(mirror))
        .doesNotContain("private", HexFormat.of().formatHex("private".getBytes(UTF_8)), KEY);
  }

  private static String each(String format, int part) {
    return IntStream.range(0, TYPES.size())
        .mapToObj(i -> format.formatted(i, TYPES.get(i).split(" \\| ")[part]))
        .collect(Collectors.joining(", "));
  }

  private static String typedRow(int id) {
    return "SET sql_mode = '', time_zone = '+00:00'; INSERT INTO typed VALUES ('private', %d, %s)"
        .formatted(id, each("%2$s", 1));
  }

  /** Loads the row that has every type, and has the binlog bring another. */
  private static void assertHashesAlike(Mirror mirror, Database mysql, String database)
      throws Exception {
    InProcess.catchUp(mirror);
    mysql.run("USE " + database + "; " + typedRow(2));
    InProcess.catchUp(mirror);
    assertThat(mirror.state("typed").counts()).isEqualTo(new TableState.Counts(1, 1, 0));
    for (String row : mirror.upserted(new TableName(database, "typed")).values()) {
      for (int i = 0; i < TYPES.size(); i++) {
        assertThat(row)
            .as(TYPES.get(i))
            .contains("\"c%d\":\"%s\"".formatted(i, hmac(KEY, TYPES.get(i).split(" \\| ")[2])));
      }
    }
  }

  private static String typedTable() {
    return "CREATE TABLE typed (ssn TEXT, id INT PRIMARY KEY, "
        + each("c%d %s", 0)
        + "); "
        + typedRow(1);
  }

  @Test
  void valuesHashAlikeOnMySql() throws Exception {
    Database mysql = Servers.mysql(Flavor.MYSQL_8_4);
    String rules = "hashed.typed: {columns: {exclude: ssn, mask: {" + each("c%d: hash", 0) + "}}}";
    try (Mirror mirror = mirror("hashed", mysql, typedTable(), rules)) {
      assertHashesAlike(mirror, mysql, "hashed");
      assertNothingPrivateIn(mirror);
    }
  }

  @Test
  void concealedValuesReachNeitherKafkaNorTheLakeAndVerifyKnowsTheRules() throws Exception {
    Database mysql = Servers.mysql();
    String script =
        """
        %s; CREATE TABLE users (ssn TEXT, email VARCHAR(40) PRIMARY KEY, phone TEXT NOT NULL, age INT);
        CREATE TABLE log (id INT PRIMARY KEY, Email TEXT, card TEXT); CREATE TABLE keyless (ssn TEXT, email TEXT);
        INSERT INTO users SELECT 'private', CONCAT('private', seq), 'private', seq FROM seq_1_to_600;
        INSERT INTO log VALUES (1, 'private1', 'private'); INSERT INTO keyless VALUES ('private', 'private1')
        """
            .formatted(typedTable());
    String rules =
        """
        masked.*: {columns: {exclude: [SSN], mask: {email: hash}}}
        masked.users: {columns: {mask: {phone: null}}}
        masked.log: {mode: changelog, columns: {include: [id, email]}}
        masked.keyless: {mode: changelog}
        masked.typed: {columns: {mask: {%s}}}
        """
            .formatted(each("c%d: hash", 0));
    try (Mirror mirror = mirror("masked", mysql, script, rules)) {
      mirror.replace("chunk-rows: 100000", "rows-per-second: 20");
      try (Capture capture = InProcess.capture(mirror, false)) {
        InProcess.step(
            capture,
            () -> mirror.log().tables().stream().anyMatch(state -> state.counts().read() > 1));
      }
      assertThat(mirror.state("users").read().remaining())
          .anyMatch(range -> !range.after().isEmpty());
      assertHashesAlike(mirror.replace("{rows-per-second: 20}", "{}"), mysql, "masked");
      assertThat(mirror.state("users").counts().read()).isEqualTo(600);
      mysql.run(
          """
          USE masked; UPDATE users SET email = 'private-moved' WHERE age = 2; DELETE FROM users WHERE age = 3;
          UPDATE log SET email = 'private2'; DELETE FROM log; UPDATE keyless SET email = NULL
          """);
      mirror.catchUp(0);
      assertNothingPrivateIn(mirror);
      assertThat(mirror.folder.resolve("state/logs/run.log"))
          .content()
          .doesNotContain("private", KEY);
      assertThat(mirror.upserted(new TableName("masked", "users")).values())
          .contains("{\"email\":\"%s\",\"phone\":null,\"age\":1}".formatted(hmac(KEY, "private1")));
      assertThat(mirror.upserted(new TableName("masked", "log"))).isEmpty();
      assertThat(mirror.start("check").exits(0).out())
          .containsPattern("masked.users +phone +null")
          .containsPattern("masked.log +Email +hash\\s+masked.log +card +exclude");

      mirror.replace("snapshot: {}", "snapshot: {rows-per-second: 80}");
      Config config = mirror.read();
      long start = System.nanoTime();
      VerifyReport verdicts = Verifier.verify(config, all -> all, Duration.ZERO, 5);
      assertThat(verdicts.equal()).as(verdicts.text()).isTrue();
      assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofSeconds(6));

      mysql.run("SET sql_log_bin = 0; UPDATE masked.users SET age = 0, phone = '' WHERE age = 1");
      mirror.replace("{rows-per-second: 80}", "{}");
      config = ConfigReader.read(mirror.folder.resolve("lakehop.yaml"), ConfigPart.values());
      assertThat(
              Verifier.verify(
                      config, all -> List.of(new TableName("masked", "users")), Run.PATIENCE, 5)
                  .text())
          .contains(
              "(email=" + hmac(KEY, "private1") + "): age is '0' in MySQL and '1' in the lake\n");
    }
  }

  /** By table, DDL after which a masked value would stand in another column. */
  private static Map<String, String> renames() {
    Map<String, String> renames = new TreeMap<>();
    renames.put("plain", "ALTER TABLE plain RENAME COLUMN email TO mail");
    renames.put(
        "refilled",
        "ALTER TABLE refilled CHANGE email mail VARCHAR(40), ADD email VARCHAR(40) AFTER note");
    renames.put(
        "swapped",
        "ALTER TABLE swapped DROP note; ALTER TABLE swapped CHANGE email note VARCHAR(40), ADD email VARCHAR(40)");
    renames.put(
        "unlogged",
        "SET sql_log_bin = 0; ALTER TABLE unlogged CHANGE email mail VARCHAR(40), ADD email TEXT; SET sql_log_bin = 1");
    renames.put(
        "crossed",
        "SET sql_log_bin = 0; ALTER TABLE crossed RENAME COLUMN email TO note, RENAME COLUMN note TO email; SET sql_log_bin = 1");
    renames.put(
        "derived",
        "DROP TABLE derived; CREATE TABLE derived (id INT PRIMARY KEY, note VARCHAR(40) AS (LOWER(email)), email VARCHAR(40)); INSERT INTO derived (id, email) VALUES (1, 'private')");
    renames.put(
        "moved",
        "RENAME TABLE moved TO mysql.away; ALTER TABLE mysql.away CHANGE email mail TEXT, RENAME moving.x_moved");
    renames.put(
        "copied",
        "CREATE TABLE x_copied LIKE copied; INSERT INTO x_copied SELECT * FROM copied; CREATE TABLE x_cut (id INT PRIMARY KEY) SELECT id, email FROM copied");
    return renames;
  }

  @Test
  void noRenameShowsAColumn() {
    Database mysql = Servers.mysql();
    Map<String, String> renames = renames();
    String script = peopleTables(renames.keySet());
    String rules =
        renames.keySet().stream()
            .map(name -> "moving.%s*: {columns: {mask: {email: hash}}}\n".formatted(name))
            .collect(Collectors.joining());
    try (Mirror mirror =
        mirror(
            "moving",
            mysql,
            script + "CREATE TABLE x_backup LIKE plain; INSERT INTO x_backup SELECT * FROM plain",
            rules)) {
      InProcess.catchUp(mirror);
      renames.forEach(
          (table, ddl) -> {
            mysql.run("USE moving; " + ddl);
            mirror.resync(table);
          });
      List<String> guarded =
          List.of(
              "plain",
              "refilled",
              "swapped",
              "unlogged",
              "crossed",
              "derived",
              "x_moved",
              "x_copied",
              "x_cut",
              "x_backup");
      for (int restart = 0; restart < 2; restart++) {
        InProcess.catchUp(mirror);
        for (String table : guarded) {
          assertThat(mirror.state(table).phase()).as(table).isEqualTo(TableState.Phase.BLOCKED);
          assertThat(mirror.state(table).note()).contains("columns.allow");
          mirror.resync(table);
        }
      }
      assertThat(Plan.make(InProcess.config(mirror)).tables())
          .filteredOn(table -> table.problem() != null)
          .hasSameSizeAs(guarded);

      assertThat(mirror.verdicts().text())
          .contains("changed places with email")
          .doesNotContain("private");

      mysql.run("UPDATE moving.swapped SET note = 'public'");
      mirror.append(
          "  moving.refilled: {columns: {mask: {mail: hash}}}\n  moving.swapped: {columns: {allow: note}}");
      InProcess.catchUp(mirror);
      assertThat(mirror.state("refilled").phase()).isEqualTo(TableState.Phase.LIVE);
      assertThat(mirror.upserted(new TableName("moving", "swapped")).values())
          .singleElement()
          .asString()
          .contains("public");
      assertNothingPrivateIn(mirror);

      mirror.replace("{allow: note}", "{}");
      InProcess.catchUp(mirror);
      assertThat(mirror.state("swapped").phase()).isEqualTo(TableState.Phase.BLOCKED);
    }
  }

  @Test
  void ddlBesideAMaskedColumnIsFollowedUnlessItMovesItsValues() {
    List<String> tables =
        List.of("grown", "shrunk", "ghosted", "filled", "smuggled", "seeded", "listed");
    String script = peopleTables(tables);
    String rules =
        tables.stream()
            .map("beside.%s: {columns: {mask: {email: hash}}}\n"::formatted)
            .collect(Collectors.joining());
    String swap =
        "CREATE TABLE _%1$s_gho LIKE %1$s; INSERT INTO _%1$s_gho SELECT * FROM %1$s; ALTER TABLE _%1$s_gho %2$s; RENAME TABLE %1$s TO _%1$s_del, _%1$s_gho TO %1$s; ";
    try (Mirror mirror =
        mirror(
            "beside",
            Servers.mysql(),
            script,
            rules.replace(
                "listed: {columns: {mask: {email: hash}}}",
                "listed: {columns: {include: [id, note]}}"))) {
      InProcess.catchUp(mirror);
      Servers.mysql()
          .run(
              "USE beside; ALTER TABLE grown ADD age INT DEFAULT 5 FIRST; ALTER TABLE shrunk DROP email; ALTER TABLE filled ADD copy TEXT DEFAULT (email); "
                  + "ALTER TABLE listed ORDER BY id; ALTER TABLE listed DROP note, RENAME COLUMN email TO note; INSERT INTO listed VALUES (2, 'private'); "
                  + swap.formatted("seeded", "ADD copy TEXT DEFAULT (email)")
                  + swap.formatted("ghosted", "ADD age INT")
                  + swap.formatted("smuggled", "CHANGE email mail TEXT, ADD email TEXT")
                  + tables.stream()
                      .map("UPDATE %s SET id = id + 10; "::formatted)
                      .collect(Collectors.joining()));
      InProcess.catchUp(mirror);
      assertThat(tables)
          .map(table -> mirror.state(table).phase().name())
          .containsExactly("LIVE", "LIVE", "LIVE", "BLOCKED", "BLOCKED", "BLOCKED", "BLOCKED");
      assertNothingPrivateIn(mirror);
    }
  }

  @Test
  void aNewRuleOrKeyRebuildsAMirrorStopsAChangelogAndWarnsOfWhatWasSent() throws Exception {
    String script =
        "CREATE TABLE t %1$s; CREATE TABLE log %1$s; INSERT INTO t VALUES (1, 'n', 'e')"
            .formatted(PEOPLE);
    try (Mirror mirror =
        mirror("tightened", Servers.mysql(), script, "tightened.log: {mode: changelog}")) {
      InProcess.catchUp(mirror);
      mirror.append("  tightened.*: {columns: {mask: {email: hash}}}");
      for (String key : List.of(KEY, "0123456789abcdef-two")) {
        String generation = mirror.state("t").feed().generation();
        mirror.replace(KEY, key);
        Plan.Table planned = Plan.make(InProcess.config(mirror)).tables().get(1);
        assertThat(planned.action()).isEqualTo("rebuild");
        assertThat(planned.notes())
            .singleElement()
            .asString()
            .contains("Values of email were sent");
        InProcess.catchUp(mirror);
        assertThat(mirror.state("t").feed().generation()).isNotEqualTo(generation);
        assertThat(mirror.upserted(new TableName("tightened", "t")).values())
            .singleElement()
            .asString()
            .contains(hmac(key, "e"));
        assertThat(mirror.state("log").note()).contains("its column rules or the hash key changed");
      }
      assertThat(mirror.records(new TableName("tightened", "t")))
          .as("the earlier ones are removed")
          .hasSize(1);
      assertThat(StatusText.of(mirror.status(), List.of())).doesNotContain("warning: tightened.t");
      mirror
          .replace("mask: {email: hash}", "exclude: email")
          .replace("{partitions: 2}", "{create: false}");
      InProcess.catchUp(mirror);
      assertThat(mirror.records(new TableName("tightened", "t"))).hasSize(2);
      assertThat(StatusText.of(mirror.status(), List.of()))
          .contains(
              "warning: tightened.t: Values of email were sent before", "until Kafka compacts it");
    }
  }

  @Test
  void aRuleThatMatchesNothingOrHidesAKeyIsAnError() {
    Servers.mysql().create("ruled_out", "CREATE TABLE t " + PEOPLE);
    Map<String, String> mistakes =
        Map.of(
            "ruled.t: {columns: {exclude: emial}}",
                "names emial, which is not a column. Did you mean email?",
            "ruled.*: {columns: {mask: {emial: hash}}}", "`columns.mask` of ruled.* names emial",
            "ruled.*: {columns: {include: [id, nte]}}", "Did you mean note?",
            "ruled.T: {columns: {exclude: email}}", "ruled.T",
            "ruled_out.t: {columns: {exclude: email}}", "matches no table that is mirrored");
    try (Mirror mirror = mirror("ruled", Servers.mysql(), "CREATE TABLE t " + PEOPLE, "")) {
      String good = mirror.config();
      mistakes.forEach(
          (rule, message) -> {
            mirror.write(good).append("  " + rule);
            assertThatThrownBy(() -> Plan.make(InProcess.config(mirror)))
                .hasMessageContaining(message);
            assertThatThrownBy(() -> InProcess.catchUp(mirror)).hasMessageContaining(message);
          });
      assertThat(mirror.log().tables()).isEmpty();
      for (String rule : List.of("exclude: id", "include: note", "mask: {id: null}")) {
        mirror.write(good).append("  ruled.t: {columns: {" + rule + "}}");
        assertThat(Plan.make(InProcess.config(mirror)).tables().get(0).problem())
            .contains("Column id is part of its key");
      }
    }
  }
}
