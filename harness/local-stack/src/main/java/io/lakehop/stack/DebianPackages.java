package io.lakehop.stack;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;

/**
 * Unpacks packages from the machine's own apt sources into the cache, without root.
 *
 * <p>apt only downloads, with private lists and archives and no hooks, so the system is unchanged.
 * It still reads what is installed, and so fetches only the missing libraries.
 */
record DebianPackages(Machine machine, Consumer<String> progress) {
  private static final String APT_SETTINGS =
      """
      #clear APT::Update::Pre-Invoke;
      #clear APT::Update::Post-Invoke;
      #clear APT::Update::Post-Invoke-Success;
      #clear APT::Install::Pre-Invoke;
      #clear APT::Install::Post-Invoke-Success;
      #clear AptCli::Hooks;
      Dir::State::Lists "%1$s/lists";
      Dir::State::extended_states "%1$s/extended_states";
      Dir::Cache "%1$s";
      Dir::Cache::Archives "%1$s/archives";
      Dir::Log "%1$s";
      Debug::NoLocking "true";
      Acquire::Languages "none";
      APT::Install-Recommends "false";
      """;
  private static final String QEMU = "qemu-x86_64-static";

  Mysqld mariaDb() throws IOException {
    Cache.Filler filler = (entry, scratch) -> unpack("mariadb-server-core", entry, scratch);
    Path root = machine.cache().get(entryName("mariadb"), filler);
    Path executable = root.resolve("usr/sbin/mariadbd");
    return Mysqld.probe(
        Command.of(executable).withVariable("LD_LIBRARY_PATH", libraryPath(root)), executable);
  }

  /** The emulator for x86-64 programs. The package's thirty other emulators are not kept. */
  Path qemu() throws IOException {
    Cache.Filler filler =
        (entry, scratch) -> {
          Path root = scratch.resolve("root");
          unpack("qemu-user-static", root, scratch);
          Files.copy(
              root.resolve("usr/bin").resolve(QEMU),
              entry.resolve(QEMU),
              StandardCopyOption.COPY_ATTRIBUTES);
        };
    return machine.cache().get(entryName("qemu"), filler).resolve(QEMU);
  }

  private void unpack(String name, Path root, Path scratch) throws IOException {
    Path settings = scratch.resolve("apt.conf");
    Command aptGet = tool("apt-get").with("-c", settings.toString(), "-qq");
    Command aptCache = tool("apt-cache").with("-c", settings.toString());
    Command dpkgDeb = tool("dpkg-deb");
    progress.accept("Unpacking %s into %s (once)".formatted(name, machine.cache().root()));
    Files.writeString(settings, APT_SETTINGS.formatted(scratch));
    Files.createDirectories(scratch.resolve("lists/partial"));
    Files.createDirectories(scratch.resolve("archives/partial"));

    String complaints = update(aptGet);
    // Some releases append the version to the name.
    Optional<String> found =
        aptCache
            .with("pkgnames", name)
            .run()
            .lines()
            .filter(line -> line.matches(name + "(-[0-9.]+)?"))
            .min(Comparator.naturalOrder());
    if (found.isEmpty()) {
      throw new IOException(("apt's sources offer no " + name + "\n" + complaints).strip());
    }
    aptGet.with("install", "--download-only", "--reinstall", found.get()).run();
    for (Path archive : FileTrees.parentsFirst(scratch.resolve("archives"))) {
      if (archive.toString().endsWith(".deb")) {
        dpkgDeb.with("-x", archive.toString(), root.toString()).run();
      }
    }
  }

  /** Returns apt's complaints and does not throw, since other sources may have the package. */
  private static String update(Command aptGet) throws InterruptedIOException {
    try {
      return aptGet.with("update").run().indent(4);
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      return FileTrees.describe(e).indent(4);
    }
  }

  private Command tool(String name) throws IOException {
    return Command.of(
        machine.program(name).orElseThrow(() -> new IOException(name + " is not on PATH")));
  }

  private static String libraryPath(Path root) throws IOException {
    return FileTrees.parentsFirst(root).stream()
        .filter(path -> root.relativize(path).toString().matches("(usr/)?lib(/[^/]+-linux-[^/]+)?"))
        .map(Path::toString)
        .collect(joining(File.pathSeparator));
  }

  /** Includes the OS release, since the files need its libraries and a cache can outlive it. */
  private static String entryName(String program) throws IOException {
    Properties release = new Properties();
    Path file = Path.of("/etc/os-release");
    if (Files.exists(file)) {
      try (Reader reader = Files.newBufferedReader(file)) {
        release.load(reader);
      }
    }
    String system = release.getProperty("ID", "") + release.getProperty("VERSION_ID", "");
    return String.join("-", program, system.replaceAll("[^\\w.]", ""), Machine.architecture());
  }
}
