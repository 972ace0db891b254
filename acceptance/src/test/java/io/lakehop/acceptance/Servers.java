package io.lakehop.acceptance;

import io.lakehop.stack.KafkaBroker;
import io.lakehop.stack.Metastore;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Assumptions;

/** The servers that all tests share. Each starts on first use, and ends with the test process. */
final class Servers {
  static final Path HOME = Path.of(System.getProperty("lakehop.home"));
  static final Path METASTORE_2 = HOME.resolve("acceptance/metastore-2/target");
  static final Path METASTORE_4 = HOME.resolve("acceptance/metastore-4/target");
  static final String PASSWORD = "s3cret-0f-cdc";

  private static final Path RUN = HOME.resolve("acceptance/target/run");
  private static final Map<Flavor, MySqlServer> DATABASES = new HashMap<>();
  private static KafkaBroker kafka;
  private static Metastore metastore;
  private static boolean cleaned;

  private Servers() {}

  /** A folder for this run's files, which stay until the next run for a look after a failure. */
  static synchronized Path folder(String name) {
    try {
      if (!cleaned) {
        FileUtils.deleteDirectory(RUN.toFile());
        cleaned = true;
      }
      return Files.createDirectories(RUN.resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static synchronized KafkaBroker kafka() {
    if (kafka == null) {
      kafka = KafkaBroker.start(folder("kafka"));
    }
    return kafka;
  }

  static synchronized Metastore metastore() {
    if (metastore == null) {
      metastore = Metastore.start(folder("metastore"));
    }
    return metastore;
  }

  static synchronized boolean isShared(Metastore candidate) {
    return candidate == metastore;
  }

  static Database mysql() {
    return mysql(Flavor.MARIADB);
  }

  /** A server whose zone is neither UTC nor the one that the command runs in. */
  static synchronized Database mysql(Flavor flavor) {
    return new Database(
        DATABASES.computeIfAbsent(
            flavor, none -> start(flavor, flavor.name(), "--default-time-zone=+05:30")));
  }

  /** A server of the caller's own. Outside CI, a test is skipped if this machine can't have it. */
  static MySqlServer start(Flavor flavor, String name, String... options) {
    if (System.getenv("CI") == null) {
      MySqlServer.whyUnavailable(flavor).ifPresent(Assumptions::abort);
    }
    MySqlServer server = MySqlServer.start(flavor, folder(name), System.err::println, options);
    server.createCaptureUser("cdc", PASSWORD);
    return server;
  }
}
