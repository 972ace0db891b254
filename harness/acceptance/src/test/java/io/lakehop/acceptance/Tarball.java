package io.lakehop.acceptance;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * The tarball as a user may have installed it: read-only, under a path with spaces, behind a
 * symlink, on a machine that has every program of this one but Maven.
 */
record Tarball(Path home, Path programs) {
  static Tarball install(Path dir) throws IOException, InterruptedException {
    String name = "lakehop-" + System.getProperty("lakehop.version");
    Path parent = Files.createDirectory(dir.resolve("tools & more"));
    Path archive = Servers.HOME.resolve("dist/target/" + name + ".tar.gz");
    execute("tar", "-xzf", archive.toString(), "-C", parent.toString());
    execute("chmod", "-R", "a-w", parent.toString());

    Path home = parent.resolve(name);
    Path programs = Files.createDirectory(dir.resolve("programs"));
    Files.createSymbolicLink(
        programs.resolve("lakehop"), programs.relativize(home.resolve("bin/lakehop")));
    for (String folder : System.getenv("PATH").split(File.pathSeparator)) {
      linkAllButMaven(Path.of(folder).toAbsolutePath(), programs);
    }
    return new Tarball(home, programs);
  }

  private static void linkAllButMaven(Path folder, Path programs) throws IOException {
    if (!Files.isDirectory(folder)) {
      return;
    }
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        Path link = programs.resolve(file.getFileName());
        if (!file.endsWith("mvn") && !Files.exists(link, NOFOLLOW_LINKS)) {
          Files.createSymbolicLink(link, file);
        }
      }
    }
  }

  private static void execute(String... command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    List<String> output = process.inputReader().lines().toList();
    assertThat(process.waitFor()).as("exit code of %s, after %s", command[0], output).isZero();
  }

  Path launcher() {
    return programs.resolve("lakehop");
  }

  Run start(Path folder, String... arguments) {
    return new Run(
        launcher(),
        folder,
        List.of(arguments),
        Map.of(
            "PATH",
            programs.toString(),
            "LAKEHOP_JAVA_OPTS",
            "-XX:TieredStopAtLevel=1 -Xshare:auto"));
  }

  Run startGenerator(Path folder, String... arguments) {
    List<String> words =
        new ArrayList<>(List.of("-jar", home.resolve("jobs/load-generator.jar").toString()));
    words.addAll(List.of(arguments));
    return new Run(
        Path.of(System.getProperty("java.home"), "bin", "java"), folder, words, Map.of());
  }

  /** For each jar, the packed size of the entries that a jar earlier in path order has too. */
  Map<String, Long> repeatedBytes() throws IOException {
    Set<String> seen = new HashSet<>();
    Map<String, Long> repeated = new TreeMap<>();
    try (Stream<Path> files = Files.walk(home)) {
      for (Path jar : files.filter(file -> file.toString().endsWith(".jar")).sorted().toList()) {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
          repeated.put(
              home.relativize(jar).toString(),
              zip.stream()
                  .filter(entry -> !seen.add(entry.getName()))
                  .mapToLong(ZipEntry::getCompressedSize)
                  .sum());
        }
      }
    }
    return repeated;
  }

  /**
   * Each installed file with its modification time. Permissions do not keep root from writing, so
   * tests compare this list.
   */
  List<String> files() throws IOException {
    try (Stream<Path> files = Files.walk(home)) {
      return files.map(file -> file + " " + file.toFile().lastModified()).sorted().toList();
    }
  }
}
