package io.lakehop.bench;

import static java.util.Objects.requireNonNull;

import io.lakehop.load.Server;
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

/**
 * The servers that a benchmark runs on: a config file's, or ones that it has started and written a
 * file for.
 */
public final class Servers implements AutoCloseable {
  private static final String LOCAL =
      """
      name: bench
      mysql: {host: 127.0.0.1, port: %d, user: root, password: "${file:mysql/root-password}", tables: [bench.*]}
      kafka: {bootstrap-servers: "%s"}
      lake:
        iceberg: {catalog: {type: hadoop, warehouse: ./warehouse}}
      %s""";

  private final Path file;
  private final Config config;
  private final @Nullable Server writer;
  private final @Nullable LocalStack stack;

  private Servers(
      Path file,
      @Nullable String user,
      @Nullable String passwordVariable,
      @Nullable LocalStack stack) {
    this.file = file.toAbsolutePath();
    this.config = read(file);
    MySqlConfig mysql = config.mysql();
    this.writer =
        mysql == null
            ? null
            : Server.of(mysql, user, passwordVariable)
                .through(
                    (login, options) ->
                        Connections.open(
                            mysql.withLogin(login.user(), new Secret(login.password())), options));
    this.stack = stack;
  }

  public static Servers of(Path file, @Nullable String user, @Nullable String passwordVariable) {
    return new Servers(file, user, passwordVariable, null);
  }

  public static Servers start(Scope scope, boolean withHive) throws IOException {
    Path folder = Files.createDirectories(scope.work().resolve("servers"));
    LocalStack stack =
        withHive
            ? LocalStack.startWithMetastore(folder, System.err::println)
            : LocalStack.start(folder, System.err::println);
    return new Servers(
        Files.writeString(
            folder.resolve("lakehop.yaml"),
            LOCAL.formatted(
                stack.mysql().port(),
                stack.kafka().bootstrapServers(),
                stack
                    .metastore()
                    .map(
                        hive ->
                            "  hive: {metastore: \"%s\", warehouse: ./hive}%n"
                                .formatted(hive.uri()))
                    .orElse(""))),
        null,
        null,
        stack);
  }

  static Config read(Path file) {
    return ConfigReader.read(file, ConfigReader.partsIn(file));
  }

  /** The works that were asked for, or else all that the config has the sections for. */
  public Set<Work> possible(Set<Work> asked) {
    Set<Work> works = Work.withFoundations(asked);
    for (Work work : List.copyOf(works)) {
      work.missingIn(config)
          .ifPresent(
              section -> {
                if (!asked.isEmpty()) {
                  throw LakehopException.usage(
                      "`%s` needs a %s section in %s. Add it, or give --only other work."
                          .formatted(work.key(), section, file));
                }
                System.err.printf(
                    "Leaving out `%s`, since the config has no %s section.%n", work.key(), section);
                works.remove(work);
              });
    }
    if (works.isEmpty()) {
      throw LakehopException.usage(
          "There is nothing to measure. Add a mysql or a lake.iceberg section to " + file + ".");
    }
    return works;
  }

  Path file() {
    return file;
  }

  public Config config() {
    return config;
  }

  /** The account that makes the load, with the config's TLS. */
  Server writer() {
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
