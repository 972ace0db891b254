package io.lakehop.bench;

import io.lakehop.load.shop.ShopServer;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.config.Secret;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.process.Quietly;
import io.lakehop.mysql.connect.Connections;
import io.lakehop.stack.LocalStack;
import io.lakehop.stack.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A benchmark's servers: those of a user's config, or local ones with a generated config. */
public record BenchServers(
    Path file,
    Config config,
    List<ShopServer> writers,
    @Nullable LocalStack stack,
    @Nullable MySqlServer second)
    implements AutoCloseable {
  private static final String LOCAL =
      """
      name: bench
      mysql: {host: 127.0.0.1, port: %d, user: root, password: "${file:mysql/root-password}", tables: [bench.*]%s}
      kafka: {bootstrap-servers: "%s"}
      lake:
        iceberg: {catalog: {type: hadoop, warehouse: ./warehouse}}
      %s""";

  private static final String TWO_SERVERS =
      ", servers: {east: {}, west: {port: %d, password: \"${file:second-mysql/root-password}\"}}";
  private static final String LOCAL_HIVE = "  hive: {metastore: \"%s\", warehouse: ./hive}%n";

  public static BenchServers of(
      Path file, @Nullable String user, @Nullable String passwordVariable) {
    Config config = read(file);
    return new BenchServers(
        file.toAbsolutePath(),
        config,
        config.servers().stream()
            .limit(HopConfig.MOST_SERVERS)
            .map(mysql -> ShopServer.of(mysql, user, passwordVariable).through(withTlsOf(mysql)))
            .toList(),
        null,
        null);
  }

  private static ShopServer.Dialer withTlsOf(MySqlConfig mysql) {
    return (login, options) ->
        Connections.open(mysql.withLogin(login.user(), new Secret(login.password())), options);
  }

  static BenchServers start(BenchNames names, Set<Scenario> scenarios) throws IOException {
    Path folder = Files.createDirectories(names.work().resolve("servers"));
    LocalStack stack =
        LocalStack.start(
            folder,
            scenarios.contains(Scenario.HIVE) || scenarios.contains(Scenario.COMMIT),
            System.err::println);
    MySqlServer second =
        scenarios.contains(Scenario.SHARDS)
            ? MySqlServer.start(
                MySqlServer.Flavor.ANY, folder.resolve("second-mysql"), System.err::println)
            : null;
    String hive = stack.metastore().map(each -> LOCAL_HIVE.formatted(each.uri())).orElse("");
    String yaml =
        LOCAL.formatted(
            stack.mysql().port(),
            second == null ? "" : TWO_SERVERS.formatted(second.port()),
            stack.kafka().bootstrapServers(),
            hive);
    BenchServers local = of(Files.writeString(folder.resolve("lakehop.yaml"), yaml), null, null);
    return new BenchServers(local.file, local.config, local.writers, stack, second);
  }

  static Config read(Path file) {
    return ConfigReader.read(file, ConfigReader.partsIn(file));
  }

  /** The scenarios that were asked for, or else all that the config has the sections for. */
  Set<Scenario> possible(Set<Scenario> asked) {
    Set<Scenario> scenarios = Scenario.withPrerequisites(asked);
    if (asked.stream().anyMatch(Scenario::timesCommands)) {
      throw LakehopException.usage(
          "Whole commands, such as `idle`, run only on the benchmark's own servers. Leave -c out.");
    }
    scenarios.removeIf(Scenario::timesCommands);
    for (Scenario scenario : List.copyOf(scenarios)) {
      String section = scenario.missingIn(config).orElse(null);
      if (section == null) {
        continue;
      }
      if (!asked.isEmpty()) {
        throw LakehopException.usage(
            "`%s` needs a %s section in %s. Add it, or give --only other work."
                .formatted(scenario.key(), section, file));
      }
      System.err.printf(
          "Leaving out `%s`, since the config has no %s section.%n", scenario.key(), section);
      scenarios.remove(scenario);
    }
    if (scenarios.isEmpty()) {
      throw LakehopException.usage(
          "There is nothing to measure. Add a mysql or a lake.iceberg section to " + file + ".");
    }
    return scenarios;
  }

  /** The MySQL account that writes the load. */
  ShopServer requireWriter() {
    return writers.get(0);
  }

  boolean areLocal() {
    return stack != null;
  }

  @Override
  public void close() {
    Quietly.close(stack, second);
  }
}
