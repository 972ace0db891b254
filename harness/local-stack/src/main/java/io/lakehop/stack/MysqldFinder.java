package io.lakehop.stack;

import io.lakehop.model.error.LakehopException;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Finds a server program of a flavor: an installed one, else one that is kept in the cache. */
record MysqldFinder(Machine machine, Consumer<String> progress) {
  private static final String INSTALL_MARIADB =
      """
        Debian, Ubuntu:  sudo apt-get install mariadb-server-core
        Fedora, RHEL:    sudo dnf install mariadb-server
        macOS:           brew install mariadb
      """;
  private static final String INSTALL_MYSQL =
      """
        Debian, Ubuntu:  put micromamba, mamba or conda on PATH; on ARM also
                         sudo apt-get install qemu-user-static
        Fedora, RHEL:    sudo dnf install mysql8.4-server
        macOS:           brew install mysql@8.4
      """;
  private static final String INSTALL_BY_CONDA =
      "  With conda:      conda install -c conda-forge mysql-server=8.4\n";

  private interface Source {
    Mysqld get() throws IOException;
  }

  private record Way(String name, Source source) {}

  /** A flavor's name in messages, the ways to get it in order, and how to install it by hand. */
  private record Search(String title, List<Way> ways, String advice) {}

  Mysqld find(Flavor flavor) {
    Search search = searchFor(flavor);
    StringBuilder failures = new StringBuilder();
    for (Way way : search.ways()) {
      try {
        return way.source().get();
      } catch (IOException e) {
        if (Thread.currentThread().isInterrupted()) {
          throw LakehopException.setup("Interrupted while looking for a MySQL server.", e);
        }
        failures.append("  %s: %s%n".formatted(way.name(), FileTrees.describe(e)));
      }
    }
    throw LakehopException.setup(
        "No %s server can be run on this machine.%n%sInstall one, then try again:%n%s"
            .formatted(search.title(), failures, search.advice().stripTrailing()));
  }

  private Search searchFor(Flavor flavor) {
    Way installed = new Way("Installed", () -> installed(flavor));
    Way fromDebian =
        new Way("From Debian's packages", new DebianPackages(machine, progress)::mariaDb);
    Way fromConda = new Way("From conda-forge", new CondaForge(machine, progress)::mySql);
    return switch (flavor) {
      case ANY ->
          new Search(
              "MySQL or MariaDB",
              List.of(installed, fromDebian, fromConda),
              INSTALL_MARIADB + INSTALL_BY_CONDA);
      case MARIADB -> new Search("MariaDB", List.of(installed, fromDebian), INSTALL_MARIADB);
      case MYSQL_8_4 ->
          new Search("MySQL 8.4", List.of(installed, fromConda), INSTALL_MYSQL + INSTALL_BY_CONDA);
    };
  }

  private Mysqld installed(Flavor flavor) throws IOException {
    List<String> rejected = new ArrayList<>();
    for (Path executable : machine.programs("mariadbd", "mysqld")) {
      try {
        Mysqld found = Mysqld.probe(Command.of(executable), executable);
        if (fits(found, flavor)) {
          return found;
        }
        rejected.add("%s is version %s".formatted(executable, found.version()));
      } catch (IOException e) {
        rejected.add(FileTrees.describe(e));
      }
    }
    throw new IOException(
        rejected.isEmpty() ? "no mysqld or mariadbd is on PATH" : String.join("; ", rejected));
  }

  private static boolean fits(Mysqld found, Flavor flavor) {
    return switch (flavor) {
      case ANY -> true;
      case MARIADB -> found.isMariaDb();
      case MYSQL_8_4 -> !found.isMariaDb() && found.version().startsWith("8.4.");
    };
  }
}
