package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.state.TableState;
import io.lakehop.stack.FlinkClient;
import io.lakehop.stack.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs the services that Compose builds from Lakehop, with local servers in place of the rest. */
final class ComposeRehearsal implements AutoCloseable {
  private static final String JOBS = "/opt/lakehop/jobs/";

  private final Flink flink;
  private final ComposeModel model;
  private final ControlLog log;
  private final Path folder = Servers.folder("compose");
  private final List<FlinkClient> hops = new ArrayList<>();
  private final List<Process> processes = new ArrayList<>();

  ComposeRehearsal(Flink flink) throws IOException {
    this.flink = flink;
    Path generator = Servers.HOME.resolve("load-generator/target/load-generator.jar");
    // The command keeps its logs beside the config, which must not be in the checkout.
    Path config =
        Files.copy(ComposeModel.FOLDER.resolve("lakehop.yaml"), folder.resolve("lakehop.yaml"));
    this.model =
        ComposeModel.read(
            Map.of(
                "mysql",
                "127.0.0.1",
                "3306",
                Integer.toString(Servers.mysql().server().port()),
                "kafka:9092",
                Servers.kafka().bootstrapServers(),
                "http://s3:8333",
                Servers.s3().endpoint(),
                "thrift://metastore:9083",
                Servers.metastore().uri(),
                "jobmanager:8081",
                flink.cluster.rest().getAuthority(),
                "file:///var/tmp/checkpoints",
                config.resolveSibling("checkpoints").toUri().toString(),
                JOBS + "cdc-to-kafka.jar",
                Flink.HOP_1.toString(),
                JOBS + "kafka-to-lake.jar",
                Flink.HOP_2.toString(),
                JOBS + "load-generator.jar",
                generator.toString()));
    Path brokers =
        Files.writeString(
            folder.resolve("brokers.yaml"),
            "{name: shop, kafka: {bootstrap-servers: '%s'}}"
                .formatted(Servers.kafka().bootstrapServers()));
    this.log = new ControlLog(new KafkaClients(ConfigReader.read(brokers, ConfigPart.KAFKA)));
    Servers.mysql().run(Files.readString(ComposeModel.FOLDER.resolve("users.sql")));
  }

  FlinkClient startHop(String service) throws IOException {
    List<String> command = model.command(service);
    assertThat(command).startsWith("flink");
    FlinkClient client = flink.start(model.variables(service), command.subList(1, command.size()));
    hops.add(client);
    return client;
  }

  Process startGenerator(String service) throws IOException {
    List<String> command = new ArrayList<>(model.command(service));
    assertThat(command).startsWith("java");
    command.set(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    return start(service, command);
  }

  /** What {@code docker compose run lakehop} prints. It must exit with 0. */
  String lakehop(String command) throws IOException {
    return succeeds(
        "lakehop", start("lakehop", List.of(Servers.HOME.resolve("lakehop").toString(), command)));
  }

  String succeeds(String service, Process process) throws IOException {
    Flink.until(() -> !process.isAlive());
    String output = Files.readString(folder.resolve(service + ".log"));
    assertThat(process.exitValue()).as("exit code of %s, after:%n%s", service, output).isZero();
    return output;
  }

  /** Whether both targets have rows of every table, and hop 1 has sent changes since its reads. */
  boolean isFlowing() {
    List<TableState> tables = log.refresh().tables();
    return tables.stream().anyMatch(table -> table.counts().changed() > 0)
        && tables.stream()
            .allMatch(
                table ->
                    log.lakeStates(table).stream().filter(lake -> lake.rows() > 0).count() == 2);
  }

  /**
   * Runs a service's health check. A page is fetched from Java, since this machine need not have
   * wget.
   */
  boolean isHealthy(String service) throws IOException, InterruptedException {
    String[] check = model.healthCheck(service).split(" \\| ", 2);
    String fetch = "wget -q -O - " + flink.cluster.rest();
    assertThat(check[0]).startsWith(fetch);
    Path page = folder.resolve("page.json");
    Files.writeString(page, flink.get(check[0].substring(fetch.length())).toString());
    return new ProcessBuilder("sh", "-c", check[1]).redirectInput(page.toFile()).start().waitFor()
        == 0;
  }

  private Process start(String service, List<String> command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve(service + ".log").toFile());
    builder.environment().putAll(model.variables(service));
    builder.environment().put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
    Process process = builder.start();
    processes.add(process);
    return process;
  }

  @Override
  public void close() {
    processes.forEach(Processes::kill);
    hops.forEach(FlinkClient::close);
    log.close();
  }
}
