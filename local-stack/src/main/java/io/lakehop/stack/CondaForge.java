package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Installs conda-forge's MySQL into the cache. On ARM Linux that is the x86-64 build with its own C
 * library, under an emulator: right for checking behaviour, useless for timing.
 */
final class CondaForge {
  private static final String MYSQL_VERSION = "8.4.2";

  private final Machine machine;
  private final DebianPackages debian;
  private final Consumer<String> progress;

  CondaForge(Machine machine, DebianPackages debian, Consumer<String> progress) {
    this.machine = machine;
    this.debian = debian;
    this.progress = progress;
  }

  Mysqld mySql() throws IOException {
    String name = String.join("-", "mysql", MYSQL_VERSION, Machine.architecture());
    Path prefix = machine.cache().get(name, this::install);
    Path executable = prefix.resolve("bin/mysqld");
    if (!Machine.isArmLinux()) {
      return Mysqld.probe(Command.of(executable), executable);
    }
    Path sysroot = prefix.resolve("x86_64-conda-linux-gnu/sysroot");
    return Mysqld.probe(
        Command.of(emulator()).with("-L", sysroot.toString(), executable.toString()), executable);
  }

  private Path emulator() throws IOException {
    Optional<Path> installed = machine.program("qemu-x86_64-static", "qemu-x86_64");
    try {
      return installed.isPresent() ? installed.get() : debian.qemu();
    } catch (IOException e) {
      throw new IOException(
          "on ARM it needs qemu-x86_64-static, which is not on PATH and cannot be unpacked: "
              + FileTrees.describe(e),
          e);
    }
  }

  private void install(Path prefix, Path scratch) throws IOException {
    Path installer =
        machine
            .program("micromamba", "mamba", "conda")
            .orElseThrow(() -> new IOException("no micromamba, mamba or conda is on PATH"));
    progress.accept(
        "Installing MySQL %s from conda-forge into %s (once)"
            .formatted(MYSQL_VERSION, machine.cache().root()));
    Command create =
        Command.of(installer)
            .withVariable("MAMBA_ROOT_PREFIX", scratch.toString())
            .withVariable("CONDA_PKGS_DIRS", scratch.resolve("pkgs").toString())
            .withVariable("CONDA_REGISTER_ENVS", "false")
            .with("create", "--yes", "--quiet", "--prefix", prefix.toString())
            .with("--override-channels", "--channel", "conda-forge")
            .with("mysql-server=" + MYSQL_VERSION);
    if (Machine.isArmLinux()) {
      create =
          create
              .withVariable("CONDA_OVERRIDE_GLIBC", "2.28")
              .with("sysroot_linux-64=2.28", "--platform", "linux-64");
    }
    // The installers refuse a folder that exists and is no environment.
    Files.delete(prefix);
    create.run();
  }
}
