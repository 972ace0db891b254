package io.lakehop.stack;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Where this machine's programs are installed, and where downloads are cached. */
record Machine(List<Path> programFolders, Cache cache) {
  /** Where packages put servers, which an ordinary user's PATH often lacks. */
  private static final List<String> SERVER_FOLDERS =
      List.of(
          "/usr/sbin",
          "/usr/libexec",
          "/usr/local/sbin",
          "/usr/local/bin",
          "/usr/local/mysql/bin",
          "/usr/local/opt/mysql@8.4/bin",
          "/opt/homebrew/bin",
          "/opt/homebrew/opt/mysql@8.4/bin");

  static Machine current() {
    return of(System.getenv());
  }

  static Machine of(Map<String, String> environment) {
    String[] path = environment.getOrDefault("PATH", "").split(File.pathSeparator, -1);
    List<Path> folders =
        Stream.concat(Arrays.stream(path), SERVER_FOLDERS.stream())
            .map(Path::of)
            .filter(Path::isAbsolute)
            .distinct()
            .toList();
    Path cache =
        folder(environment, "LAKEHOP_CACHE")
            .or(() -> folder(environment, "XDG_CACHE_HOME").map(home -> home.resolve("lakehop")))
            .orElseGet(() -> Path.of(System.getProperty("user.home"), ".cache", "lakehop"));
    return new Machine(folders, new Cache(cache.toAbsolutePath()));
  }

  private static Optional<Path> folder(Map<String, String> environment, String variable) {
    return Optional.ofNullable(environment.get(variable)).filter(v -> !v.isBlank()).map(Path::of);
  }

  /** The installed programs with one of these names, in the order of the search path. */
  List<Path> programs(String... names) {
    return programFolders.stream()
        .flatMap(folder -> Arrays.stream(names).map(folder::resolve))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .toList();
  }

  Optional<Path> program(String... names) {
    return programs(names).stream().findFirst();
  }

  static String architecture() {
    return System.getProperty("os.arch");
  }

  static boolean isArmLinux() {
    return System.getProperty("os.name").equals("Linux") && architecture().equals("aarch64");
  }
}
