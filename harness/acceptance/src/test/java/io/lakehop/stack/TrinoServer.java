package io.lakehop.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One Trino node with the Iceberg and Hive connectors, on a free loopback port. */
public final class TrinoServer implements AutoCloseable {
  /** Why a machine may not be able to run it. */
  public static final String NEEDS =
      "Trino needs Java 24 or 25. Install one under /usr/lib/jvm, or name it in TRINO_JAVA_HOME.";

  private static final String VERSION = "476";
  private static final List<String> CONNECTORS = List.of("iceberg", "hive");
  private static final String SETTINGS =
      """
      node.environment=lakehop
      node.bind-ip=%1$s
      node.internal-address=%1$s
      http-server.http.port=%2$d
      http-server.log.enabled=false
      discovery.uri=http://%1$s:%2$d
      plugin.dir=%3$s
      web-ui.enabled=false
      """;

  private final RunningServer<Recipe> server;

  private TrinoServer(RunningServer<Recipe> server) {
    this.server = server;
  }

  /** Finds a Java that Trino runs on, which must be newer than Lakehop's. */
  public static Optional<Path> java() throws IOException {
    String named = System.getenv("TRINO_JAVA_HOME");
    if (named != null) {
      return Optional.of(Path.of(named, "bin", "java"));
    }
    Path installed = Path.of("/usr/lib/jvm");
    if (Files.isDirectory(installed)) {
      try (Stream<Path> homes = Files.list(installed)) {
        for (Path home : homes.sorted().toList()) {
          Path release = home.resolve("release");
          if (Files.exists(release)
              && Files.readString(release).matches("(?s).*JAVA_VERSION=\"2[45].*")) {
            return Optional.of(home.resolve("bin/java"));
          }
        }
      }
    }
    return Optional.empty();
  }

  /**
   * Starts Trino with its settings and log in {@code dir}.
   *
   * @param catalogs the text of each catalog's properties file, by the catalog's name
   * @param variables what the catalog files refer to as {@code ENV:NAME}
   */
  public static TrinoServer start(
      Path dir,
      Map<String, String> catalogs,
      Map<String, String> variables,
      Consumer<String> progress) {
    return new TrinoServer(
        RunningServer.start(
            "Trino", dir, 1, folder -> prepare(folder, catalogs, variables, progress)));
  }

  private static Recipe prepare(
      Path folder,
      Map<String, String> catalogs,
      Map<String, String> variables,
      Consumer<String> progress)
      throws IOException {
    Path java = java().orElseThrow(() -> LakehopException.setup(NEEDS));
    Path files = Files.createDirectories(folder.resolve("etc/catalog"));
    for (Map.Entry<String, String> catalog : catalogs.entrySet()) {
      Files.writeString(files.resolve(catalog.getKey() + ".properties"), catalog.getValue());
    }
    Cache.Filler filler = (entry, scratch) -> install(entry, scratch, progress);
    Path home = Machine.current().cache().get("trino-" + VERSION, filler);
    return new Recipe(Command.of(java).withVariables(variables), home, folder);
  }

  /** Downloads the server's {@code lib}, and a {@code plugin} folder with the two connectors. */
  private static void install(Path home, Path scratch, Consumer<String> progress)
      throws IOException {
    String core = "trino-server-core-" + VERSION;
    MavenArtifacts.copy("io.trino:trino-server-core:" + VERSION + ":tar.gz", scratch, progress);
    Command.of(Path.of("tar"))
        .with("-xzf", scratch.resolve(core + ".tar.gz").toString(), "-C", scratch.toString())
        .run();
    Files.move(scratch.resolve(core).resolve("lib"), home.resolve("lib"));
    Path plugins = Files.createDirectory(home.resolve("plugin"));
    for (String connector : CONNECTORS) {
      MavenArtifacts.copy(
          "io.trino:trino-%s:%s:zip".formatted(connector, VERSION), scratch, progress);
      Path archive = scratch.resolve("trino-%s-%s.zip".formatted(connector, VERSION));
      try (FileSystem zip = FileSystems.newFileSystem(archive)) {
        FileTrees.copy(zip.getPath("/"), plugins);
      }
    }
  }

  public URI uri() {
    return URI.create("http://" + Ports.LOOPBACK + ":" + server.ports().get(0));
  }

  /** Kills the server, since it has no state to save. */
  @Override
  public void close() {
    server.kill();
  }

  private record Recipe(Command java, Path home, Path folder) implements RunningServer.Recipe {
    /** Trino reports readiness only in its log, so {@link #serves} decides alone. */
    @Override
    public Command command(List<Integer> ports, Path readyFile) throws IOException {
      Path settings = folder.resolve("etc/config.properties");
      Files.writeString(
          settings, SETTINGS.formatted(Ports.LOOPBACK, ports.get(0), home.resolve("plugin")));
      Files.writeString(folder.resolve(RunningServer.LOG_FILE), "");
      Files.createFile(readyFile);
      return java.with("-Xmx3g", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData")
          .with("-XX:ReservedCodeCacheSize=256m", "-XX:+EnableDynamicAgentLoading")
          .with("-Djdk.attach.allowAttachSelf=true", "-Djava.net.preferIPv4Stack=true")
          .with("--enable-native-access=ALL-UNNAMED", "-Dconfig=" + settings)
          .withVariable("LC_ALL", "C.UTF-8")
          .withVariable("AWS_EC2_METADATA_DISABLED", "true")
          .with("-cp", home.resolve("lib") + "/*", "io.trino.server.TrinoServer");
    }

    @Override
    public boolean serves(List<Integer> ports) {
      try {
        return new String(Files.readAllBytes(folder.resolve(RunningServer.LOG_FILE)), UTF_8)
            .contains("SERVER STARTED");
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
