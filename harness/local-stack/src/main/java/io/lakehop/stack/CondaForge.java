package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Installs conda-forge's packages into the cache. On ARM Linux it runs the x86-64 build and its C
 * library under an emulator, which is fine for checking behaviour but useless for timing.
 */
record CondaForge(Machine machine, Consumer<String> progress) {
  private static final String MYSQL_VERSION = "8.4.2";

  Mysqld mySql() throws IOException {
    Path prefix = program("mysql", "MySQL", "mysql-server", MYSQL_VERSION);
    Path executable = prefix.resolve("bin/mysqld");
    return Mysqld.probe(command(prefix, executable), executable);
  }

  Path program(String name, String title, String condaPackage, String version) throws IOException {
    UnaryOperator<Command> packages =
        create -> forPlatform(create.with(condaPackage + "=" + version));
    Cache.Filler filler =
        (entry, scratch) -> install(title + " " + version, entry, scratch, packages);
    return machine.cache().get(String.join("-", name, version, Machine.architecture()), filler);
  }

  private static Command forPlatform(Command create) {
    return Machine.isArmLinux()
        ? create
            .withVariable("CONDA_OVERRIDE_GLIBC", "2.28")
            .with("sysroot_linux-64=2.28", "--platform", "linux-64")
        : create;
  }

  Command command(Path prefix, Path executable) throws IOException {
    if (!Machine.isArmLinux()) {
      return Command.of(executable);
    }
    Path sysroot = prefix.resolve("x86_64-conda-linux-gnu/sysroot");
    return Command.of(emulator()).with("-L", sysroot.toString(), executable.toString());
  }

  private Path emulator() throws IOException {
    Optional<Path> installed = machine.program("qemu-x86_64-static", "qemu-x86_64");
    try {
      return installed.isPresent() ? installed.get() : new DebianPackages(machine, progress).qemu();
    } catch (IOException e) {
      throw new IOException(
          "on ARM it needs qemu-x86_64-static, which is not on PATH and cannot be unpacked: "
              + FileTrees.describe(e),
          e);
    }
  }

  /** Creates an environment at {@code prefix}. {@code packages} adds what to install. */
  void install(String title, Path prefix, Path scratch, UnaryOperator<Command> packages)
      throws IOException {
    Path installer =
        machine
            .program("micromamba", "mamba", "conda")
            .orElseThrow(() -> new IOException("no micromamba, mamba or conda is on PATH"));
    progress.accept(
        "Installing %s from conda-forge into %s (once)".formatted(title, machine.cache().root()));
    Command create =
        Command.of(installer)
            .withVariable("MAMBA_ROOT_PREFIX", scratch.toString())
            .withVariable("CONDA_PKGS_DIRS", scratch.resolve("pkgs").toString())
            .withVariable("CONDA_REGISTER_ENVS", "false")
            .with("create", "--yes", "--quiet", "--prefix", prefix.toString())
            .with("--override-channels", "--channel", "conda-forge");

    // The installers refuse a folder that exists and is no environment.
    Files.delete(prefix);
    packages.apply(create).run();
  }
}
