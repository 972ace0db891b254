package io.lakehop.stack;

import static java.util.stream.Collectors.joining;

import io.lakehop.model.error.LakehopException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The Java command for a server that runs on the class path of a Maven module of its own. */
final class OwnJvm {
  private OwnJvm() {}

  /** A {@code harness} module's build folder in a checkout, or its folder in the tarball. */
  static Path target(String module) {
    String home = System.getProperty("lakehop.home");
    if (home == null) {
      throw LakehopException.setup(
          "The jars of %s cannot be found, because the system property lakehop.home is not set."
                  .formatted(module)
              + " Start Java with -Dlakehop.home=DIR, where DIR is the Lakehop checkout.");
    }
    Path folder = Path.of(home, "harness", module).toAbsolutePath();
    return Files.exists(folder.resolve("pom.xml"))
        ? folder.resolve("target")
        : Path.of(home, module).toAbsolutePath();
  }

  /** The launcher of the Java that runs this program, with no options. */
  static Command java() {
    return Command.of(Path.of(System.getProperty("java.home"), "bin", "java"));
  }

  /** JVM options that tests set for all servers, which they start often and load little. */
  static List<String> serverOptions() {
    return Stream.of(System.getProperty("lakehop.serverJavaOptions", "").split(" ", -1))
        .filter(option -> !option.isEmpty())
        .toList();
  }

  /** {@code more} ends the class path. The caller adds options, the main class and arguments. */
  static Command of(String server, Path target, List<Path> more) throws IOException {
    return java()
        .with("-XX:+UseSerialGC", "-XX:-UsePerfData")
        .with(serverOptions())
        .with("-Djava.net.preferIPv4Stack=true")
        .with("-Dorg.slf4j.simpleLogger.showDateTime=true")
        .with("-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd HH:mm:ss.SSS")
        .withVariable("CLASSPATH", classPath(server, target.toAbsolutePath(), more));
  }

  static String classPath(String server, Path target, List<Path> more) throws IOException {
    Path list = target.resolve("classpath");
    if (!Files.exists(list)) {
      throw LakehopException.setup(
          "%s's jars are not in %s. Run `mvn compile` in the Lakehop checkout, or unpack the tarball again."
              .formatted(server, target));
    }
    String entries = "classes" + File.pathSeparator + Files.readString(list).strip();
    return Stream.concat(
            Arrays.stream(entries.split(File.pathSeparator, -1)).map(target::resolve),
            more.stream())
        .map(Path::toString)
        .collect(joining(File.pathSeparator));
  }
}
