package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.stack.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import org.junit.jupiter.api.Assumptions;

/**
 * An earlier release of Lakehop. It is unpacked from this repository's history into the cache that
 * also holds the servers, and built there once by its own launcher.
 */
final class Release {
  private Release() {}

  /**
   * Returns the {@code lakehop} command of a commit. Outside CI, the test is skipped if the history
   * lacks the commit, as that of a shallow clone or a source archive does.
   */
  static Path launcher(String commit) throws IOException {
    Path checkout = cache().resolve("release-" + commit);
    if (!Files.exists(checkout)) {
      unpack(commit, checkout);
    }
    Path launcher = checkout.resolve("lakehop");
    // The launcher builds its checkout if it must, which can take longer than a test waits.
    succeeds(launcher.toString(), "--help");
    return launcher;
  }

  private static void unpack(String commit, Path checkout) throws IOException {
    Path archive = Servers.folder("release").resolve(commit + ".tar");
    String home = Servers.HOME.toString();
    if (System.getenv("CI") == null) {
      Assumptions.assumeTrue(
          failureOf("git", "-C", home, "cat-file", "-e", commit).isEmpty(),
          "The git history lacks commit %s. In a shallow clone, run `git fetch --unshallow`."
              .formatted(commit));
    }
    succeeds("git", "-C", home, "archive", "--output", archive.toString(), commit);
    // The folder gets its name only when it is whole, so an interrupted run does no harm.
    Path partial = Files.createTempDirectory(Files.createDirectories(cache()), "unpacking");
    succeeds("tar", "-xmf", archive.toString(), "-C", partial.toString());
    Files.move(partial, checkout, StandardCopyOption.ATOMIC_MOVE);
  }

  private static Path cache() {
    return variable("LAKEHOP_CACHE")
        .or(() -> variable("XDG_CACHE_HOME").map(home -> home.resolve("lakehop")))
        .orElse(Path.of(System.getProperty("user.home"), ".cache", "lakehop"))
        .toAbsolutePath();
  }

  private static Optional<Path> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(text -> !text.isBlank()).map(Path::of);
  }

  private static void succeeds(String... command) {
    assertThat(failureOf(command)).as(String.join(" ", command)).isEmpty();
  }

  /** Runs a program to its end, and returns what it printed if it failed. */
  private static Optional<String> failureOf(String... command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = String.join("\n", process.inputReader().lines().toList());
      return Processes.awaitExit(process) == 0 ? Optional.empty() : Optional.of(output);
    } catch (IOException missing) {
      return Optional.of(missing.toString());
    }
  }
}
