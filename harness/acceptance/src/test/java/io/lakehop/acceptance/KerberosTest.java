package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.cli.run.LocalPipeline;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.stack.FlinkCluster;
import io.lakehop.stack.MavenArtifacts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Both targets in a Kerberized metastore and HDFS. Hadoop keeps its login in static state, so
 * nothing in this process touches them.
 */
@Tag("full")
class KerberosTest {
  private static final String KEYTAB = "security.kerberos.login.keytab";
  private static final String PRINCIPAL = "security.kerberos.login.principal";
  private static final String TABLES =
      "CREATE TABLE t (id INT PRIMARY KEY, p VARCHAR(9), v INT); INSERT INTO t SELECT seq, seq % 2, 0 FROM seq_1_to_200";

  private static KerberosRealm realm;

  @BeforeAll
  static void startRealm() throws IOException {
    realm = new KerberosRealm();
  }

  @AfterAll
  static void stopRealm() {
    realm.close();
  }

  @Test
  void theCommandLogsInWithAKeytabAndOutlastsItsTicket() throws InterruptedException {
    try (Mirror mirror = mirror("keytab", "hadoop").inLake(login(realm.keytab("lakehop")));
        Run run = start(mirror, "run")) {
      mirror.awaitRows(run, "t", 200);
      outwaitTheTicket();
      // Only a new connection needs a ticket. A `hive` catalog's client would fetch one by itself.
      realm.restartMetastore();
      change("keytab");
      mirror.awaitCaughtUp(run);
      assertThat(run.terminate().exits(0).err()).doesNotContain("GSS");
      assertVerified(mirror);
      assertThat(
              start(
                      mirror,
                      "sql",
                      "SELECT SUM(v) + (SELECT SUM(v) FROM hive.keytab_keytab.t) FROM keytab.t")
                  .exits(0)
                  .out())
          .contains("1140");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void flinksKeytabOptionsLogInWithOrWithoutAHadoopOfItsOwn(boolean hasHadoop) throws Exception {
    String name = hasHadoop ? "with_hadoop" : "without_hadoop";
    List<Path> classPath = new ArrayList<>();
    if (hasHadoop) {
      classPath.addAll(hadoop("3.3.4"));
      classPath.add(realm.confDir);
    }
    Map<String, String> options =
        Map.of(
            KEYTAB,
            realm.keytab("lakehop").toString(),
            PRINCIPAL,
            KerberosRealm.USER,
            "env.java.default-opts.all",
            realm.javaOption());
    try (Mirror mirror = mirror(name, "hive");
        Flink flink =
            new Flink("flink-" + name, new FlinkCluster.Setup(1, classPath, List.of(), options))) {
      capture(mirror);
      flink.cluster.startTaskManager("only");
      String job = Flink.jobOf(flink.start("run", "-d", Flink.HOP_2, "-c", file(mirror)));
      flink.until(List.of(job), () -> hasRows(mirror, "t", 200));
      outwaitTheTicket();
      change(name);
      capture(mirror);
      flink.until(List.of(job), () -> hasRows(mirror, "t", 190) && hasRows(mirror, "later", 190));
      assertThat(flink.get("/jobs/" + job + "/exceptions").at("/exceptionHistory/entries"))
          .isEmpty();
      assertThat(flink.threadsIn("only")).contains("lakehop-kerberos");
      flink.cancel(job);
      Flink.until(() -> !flink.threadsIn("only").contains("lakehop-kerberos"));
      assertVerified(mirror.inLake(login(realm.keytab("lakehop"))));
    }
  }

  @Test
  void aLoginThatIsMissingOrWrongIsRefusedAtTheStart() {
    try (Mirror mirror = mirror("nobody", "hive")) {
      assertThat(start(mirror, "run").exits(1).err()).contains("no Kerberos login", KEYTAB);

      String othersKeytab = login(realm.keytab("hive"));
      assertThat(start(mirror.inLake(othersKeytab), "check").exits(1).err())
          .contains("Can't log in to Kerberos as " + KerberosRealm.USER, "hive.keytab");

      mirror.replace("hive.keytab", "lost.keytab");
      assertThat(start(mirror, "check").exits(1).err()).contains("Can't read the keytab");
    }
  }

  @Test
  void aClusterWhoseHadoopIsTooOldIsRefusedAtTheStart() throws IOException {
    try (Mirror mirror = Mirror.of("aged", TABLES);
        Flink flink =
            new Flink("flink-aged", new FlinkCluster.Setup(1, hadoop("3.2.4"), List.of()))) {
      assertThat(Flink.exits(flink.start("run", "-d", Flink.HOP_2, "-c", file(mirror)), 1))
          .contains("Hadoop 3.2.4", "3.3 or later", "HADOOP_CLASSPATH");
    }
  }

  private static List<Path> hadoop(String version) throws IOException {
    List<Path> hadoop = new ArrayList<>();
    for (String jar :
        List.of(
            "org.apache.hadoop:hadoop-client-api:" + version,
            "org.apache.hadoop:hadoop-client-runtime:" + version,
            "org.apache.htrace:htrace-core4:4.1.0-incubating",
            "commons-logging:commons-logging:1.2")) {
      hadoop.add(MavenArtifacts.jar(jar, System.err::println));
    }
    return hadoop;
  }

  private static Mirror mirror(String name, String catalog) {
    return Mirror.of(name, TABLES)
        .withHive(realm.metastore())
        .inLake("hadoop-conf-dir: " + realm.confDir)
        .replace("./hive", realm.warehouse(name + "-hive"))
        .inCatalog(
            catalog.equals("hive")
                ? Map.of(
                    "type",
                    catalog,
                    "uri",
                    realm.metastore().uri(),
                    "warehouse",
                    realm.warehouse(name))
                : Map.of("type", catalog, "warehouse", realm.warehouse(name)))
        .append("tables: {%s.t: {hive: {partition-by: [p]}}}".formatted(name));
  }

  private static String login(Path keytab) {
    return "hadoop: {%s: %s, %s: %s}".formatted(KEYTAB, keytab, PRINCIPAL, KerberosRealm.USER);
  }

  private static Path file(Mirror mirror) {
    return mirror.folder.resolve("lakehop.yaml");
  }

  /** With no ticket cache, whatever the user who runs the tests has. */
  private static Run start(Mirror mirror, String... arguments) {
    return new Run(
        Servers.HOME.resolve("lakehop"),
        mirror.folder,
        List.of(arguments),
        Map.of(
            "KRB5CCNAME",
            mirror.folder.resolve("no-tickets").toString(),
            "LAKEHOP_JAVA_OPTS",
            "-XX:TieredStopAtLevel=1 " + realm.javaOption()));
  }

  private static void capture(Mirror mirror) throws IOException {
    try (LocalPipeline hop1 =
        new LocalPipeline(ConfigReader.read(file(mirror), ConfigPart.MYSQL, ConfigPart.KAFKA))) {
      assertThat(hop1.catchUp(() -> false)).isTrue();
    }
  }

  private static boolean hasRows(Mirror mirror, String table, long rows) {
    return mirror.reports(table).stream().filter(report -> report.rows() == rows).count() == 2;
  }

  private static void outwaitTheTicket() throws InterruptedException {
    Thread.sleep(KerberosRealm.TICKET_LIFE.plusSeconds(5).toMillis());
  }

  private static void change(String database) {
    Servers.mysql()
        .run(
            "USE %s; DELETE FROM t WHERE id <= 10; UPDATE t SET v = 3; CREATE TABLE later LIKE t; INSERT INTO later SELECT * FROM t"
                .formatted(database));
  }

  private static void assertVerified(Mirror mirror) {
    assertThat(start(mirror, "verify").exits(0).out().lines())
        .as("two tables in two stores")
        .filteredOn(line -> line.matches(".* 190 .*equal.*"))
        .hasSize(4);
  }
}
