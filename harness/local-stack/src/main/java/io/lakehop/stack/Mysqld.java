package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A MySQL or MariaDB server program that is known to run on this machine.
 *
 * @param home the installation's prefix, which holds {@code share} and {@code lib}
 * @param version as the program prints it, such as {@code 8.4.2} or {@code 10.11.6-MariaDB-0}
 */
record Mysqld(Command program, Path home, String version) {
  private static final Pattern VERSION = Pattern.compile("\\bVer (\\S+)");

  static Mysqld probe(Command program, Path executable) throws IOException {
    String banner = program.with("--no-defaults", "--version").run();
    Matcher version = VERSION.matcher(banner);
    if (!version.find()) {
      throw new IOException(executable + " printed no version: " + banner.strip());
    }
    Path home = executable.toRealPath().resolveSibling("..").normalize();
    return new Mysqld(program, home, version.group(1));
  }

  boolean isMariaDb() {
    return version.contains("MariaDB");
  }

  String number() {
    return version.replaceFirst("-.*", "");
  }

  String product() {
    return isMariaDb() ? "MariaDB" : "MySQL";
  }

  /** The command with options that keep it apart from any server installed on the machine. */
  Command isolated(Path data, Path temporary) {
    Command command =
        program.with(
            "--no-defaults",
            "--basedir=" + home,
            "--datadir=" + data,
            "--tmpdir=" + temporary,
            // Emulators and many containers lack the system calls for native AIO.
            "--innodb-use-native-aio=0",
            "--innodb-flush-log-at-trx-commit=2",
            "--innodb-doublewrite=0");
    return System.getProperty("user.name").equals("root") ? command.with("--user=root") : command;
  }
}
