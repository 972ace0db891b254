package io.lakehop.acceptance;

import com.google.common.base.Suppliers;
import io.lakehop.stack.KafkaBroker;
import io.lakehop.stack.Metastore;
import io.lakehop.stack.ModuleServer;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Assumptions;

/**
 * The servers that all tests share. Each server starts on first use, and ends with the test
 * process.
 */
final class Servers {
  static final Path HOME = Path.of(System.getProperty("lakehop.home"));
  static final Path METASTORE_2 = HOME.resolve("harness/acceptance/metastore-2/target");
  static final Path METASTORE_4 = HOME.resolve("harness/acceptance/metastore-4/target");
  static final String PASSWORD = "s3cret-0f-cdc";

  private static final Path RUN = HOME.resolve("harness/acceptance/target/run");
  private static final Map<Flavor, Supplier<MySqlServer>> DATABASES = new ConcurrentHashMap<>();
  private static final Supplier<KafkaBroker> KAFKA =
      Suppliers.memoize(() -> KafkaBroker.start(folder("kafka")));
  private static final Supplier<Metastore> METASTORE = Suppliers.memoize(Servers::startMetastore);
  private static final Supplier<ModuleServer> S3_SERVER =
      Suppliers.memoize(() -> Storage.S3.start(folder("s3")));
  private static final Supplier<ModuleServer> HDFS_SERVER =
      Suppliers.memoize(() -> Storage.HDFS.start(folder("hdfs")));
  private static final Supplier<RestCatalog> REST_CATALOG =
      Suppliers.memoize(() -> RestCatalog.start(folder("rest-catalog"), s3()));
  private static boolean cleaned;

  private Servers() {}

  /**
   * A folder under {@code target/run}. Its files stay until the next test run, to help explain a
   * failure.
   */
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

  static KafkaBroker kafka() {
    return KAFKA.get();
  }

  static Metastore metastore() {
    return METASTORE.get();
  }

  private static Metastore startMetastore() {
    List<Path> classPath = new ArrayList<>(s3aJars());
    classPath.add(Storage.clientConfDir());
    return Metastore.startWith(folder("metastore"), classPath);
  }

  static S3 s3() {
    S3_SERVER.get();
    return Storage.S3;
  }

  static Hdfs hdfs() {
    HDFS_SERVER.get();
    return Storage.HDFS;
  }

  static RestCatalog restCatalog() {
    return REST_CATALOG.get();
  }

  /** The jars that Hadoop's client needs to reach s3a:// paths. */
  static List<Path> s3aJars() {
    String jars = jars(HOME.resolve("harness/acceptance/s3/hadoop-client/target"));
    return Arrays.stream(jars.split(File.pathSeparator)).map(Path::of).toList();
  }

  /** The class path of the module that was built in {@code target}, without its own classes. */
  static String jars(Path target) {
    try {
      return Files.readString(target.resolve("classpath"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static boolean isShared(Metastore candidate) {
    return candidate == metastore();
  }

  /** Skips the test if {@code -Dserver} is given and names another server. */
  static void assumeChosen(Flavor flavor) {
    Assumptions.assumeTrue(System.getProperty("server", flavor.name()).equals(flavor.name()));
  }

  static Database mysql() {
    return mysql(Flavor.MARIADB);
  }

  /**
   * The shared server of a flavor. Its time zone is neither UTC nor the command's, so a mix-up of
   * zones shows.
   */
  static Database mysql(Flavor flavor) {
    return new Database(
        DATABASES
            .computeIfAbsent(
                flavor,
                none ->
                    Suppliers.memoize(
                        () ->
                            start(
                                flavor,
                                flavor.name(),
                                "--default-time-zone=+05:30",
                                "--performance-schema=OFF")))
            .get());
  }

  /**
   * Starts a server that the caller owns and must close. Outside CI, the test is skipped if this
   * machine can't get that flavor.
   */
  static MySqlServer start(Flavor flavor, String name, String... options) {
    if (System.getenv("CI") == null) {
      MySqlServer.whyUnavailable(flavor).ifPresent(Assumptions::abort);
    }
    MySqlServer server = MySqlServer.start(flavor, folder(name), System.err::println, options);
    server.createCaptureUser("cdc", PASSWORD);
    return server;
  }
}
