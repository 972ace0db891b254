package io.lakehop.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Creates a MySQL data folder atomically, with system tables and no account for TCP logins. */
record DataFolder(
    Mysqld mysqld, List<String> serverOptions, Cache cache, Consumer<String> progress) {

  /** The options that must have the same values at every start as when the files were made. */
  private List<String> layoutOptions() {
    String layout = "--(lower-case-table-names|innodb-page-size)=\\w+";
    return serverOptions.stream().filter(each -> each.replace('_', '-').matches(layout)).toList();
  }

  static boolean isMariaDb(Path data) {
    return Files.exists(data.resolve("aria_log_control"));
  }

  void create(Path data, Path temporary) throws IOException {
    Path unfinished = data.resolveSibling("data.unfinished");
    FileTrees.delete(unfinished);
    if (mysqld.isMariaDb()) {
      bootstrapMariaDb(Files.createDirectory(unfinished), temporary);
    } else {
      String template = "data-" + mysqld.version() + String.join("", layoutOptions());
      FileTrees.copy(cache.get(template, this::initializeMySql), unfinished);
    }
    Files.move(unfinished, data);
  }

  private void initializeMySql(Path data, Path temporary) throws IOException {
    progress.accept("Creating MySQL's system tables (once)");
    mysqld
        .isolated(data, temporary)
        .with("--initialize-insecure", "--skip-log-bin", "--innodb-redo-log-capacity=8M")
        .with("--character-set-server=utf8mb4", "--collation-server=utf8mb4_0900_ai_ci")
        .with(layoutOptions())
        .run();
    // This file holds the server's UUID, which must differ in each copy.
    Files.delete(data.resolve("auto.cnf"));
  }

  /** Replaces mariadb-install-db, which needs the client package and a path without spaces. */
  private void bootstrapMariaDb(Path data, Path temporary) throws IOException {
    Path script = temporary.resolve("bootstrap.sql");
    try (OutputStream out = Files.newOutputStream(script)) {
      out.write("CREATE DATABASE IF NOT EXISTS mysql;\nUSE mysql;\n".getBytes(UTF_8));
      Files.copy(mariaDbScript("system_tables"), out);
      Files.copy(mariaDbScript("performance_tables"), out);
    }
    mysqld
        .isolated(data, temporary)
        .with("--bootstrap", "--log-warnings=0")
        .with(layoutOptions())
        .withInput(script)
        .run();
    Files.delete(script);
  }

  private Path mariaDbScript(String name) throws IOException {
    for (String folder : List.of("share/mariadb", "share/mysql", "share")) {
      for (String prefix : List.of("mariadb_", "mysql_")) {
        Path script = mysqld.home().resolve(folder).resolve(prefix + name + ".sql");
        if (Files.exists(script)) {
          return script;
        }
      }
    }
    throw new IOException(
        "the MariaDB in %s lacks its script mariadb_%s.sql. Install its whole server package."
            .formatted(mysqld.home(), name));
  }
}
