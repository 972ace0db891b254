package io.lakehop.bench;

import static java.util.Objects.requireNonNull;

import io.lakehop.load.shop.ShopServer;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.config.Secret;
import io.lakehop.model.error.LakehopException;
import io.lakehop.mysql.connect.Connections;
import io.lakehop.stack.LocalStack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A benchmark's servers: those of a user's config, or local ones with a generated config. */
public record BenchServers(
    Path file, Config config, @Nullable ShopServer writer, @Nullable LocalStack stack)
    implements AutoCloseable {
  private static final String LOCAL =
      """
      name: bench
      mysql: {host: 127.0.0.1, port: %d, user: root, password: "${file:mysql/root-password}", tables: [bench.*]}
      kafka: {bootstrap-servers: "%s"}
      lake:
        iceberg: {catalog: {type: hadoop, warehouse: ./warehouse}}
      %s""";

  private static final String LOCAL_HIVE = "  hive: {metastore: \"%s\", warehouse: ./hive}%n";

  public static BenchServers of(
      Path file, @Nullable String user, @Nullable String passwordVariable) {
    Config config = read(file);
    MySqlConfig mysql = config.servers().stream().findFirst().orElse(null);
    ShopServer writer =
        mysql == null
            ? null
            : ShopServer.of(mysql, user, passwordVariable).through(withTlsOf(mysql));
    return new BenchServers(file.toAbsolutePath(), config, writer, null);
  }

  private static ShopServer.Dialer withTlsOf(MySqlConfig mysql) {
    return (login, options) ->
        Connections.open(mysql.withLogin(login.user(), new Secret(login.password())), options);
  }

  static BenchServers start(BenchNames names, boolean withHive) throws IOException {
    Path folder = Files.createDirectories(names.work().resolve("servers"));
    LocalStack stack = LocalStack.start(folder, withHive, System.err::println);
    String hive = stack.metastore().map(each -> LOCAL_HIVE.formatted(each.uri())).orElse("");
    String yaml = LOCAL.formatted(stack.mysql().port(), stack.kafka().bootstrapServers(), hive);
    BenchServers local = of(Files.writeString(folder.resolve("lakehop.yaml"), yaml), null, null);
    return new BenchServers(local.file, local.config, local.writer, stack);
  }

  static Config read(Path file) {
    return ConfigReader.read(file, ConfigReader.partsIn(file));
  }

  /** The scenarios that were asked for, or else all that the config has the sections for. */
  Set<Scenario> possible(Set<Scenario> asked) {
    Set<Scenario> scenarios = Scenario.withPrerequisites(asked);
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
    return requireNonNull(writer);
  }

  boolean areLocal() {
    return stack != null;
  }

  @Override
  public void close() {
    if (stack != null) {
      stack.close();
    }
  }
}
