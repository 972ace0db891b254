package io.lakehop.acceptance;

import io.lakehop.stack.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A script that builds a database and then changes it in steps.
 *
 * @param server {@code mysql8} or {@code mariadb} if it needs that one, else empty
 * @param steps what runs before the pipeline first starts, and then each step
 */
record Case(String name, String server, Map<String, String> tableConfigs, List<String> steps) {

  static List<Case> fromFiles() throws IOException {
    List<Case> cases = new ArrayList<>();
    try (Stream<Path> files =
        Files.list(Servers.HOME.resolve("acceptance/src/test/resources/cases"))) {
      for (Path file : files.sorted().toList()) {
        cases.add(parse(file.getFileName().toString().replace(".sql", ""), Files.readString(file)));
      }
    }
    return cases;
  }

  private static Case parse(String name, String script) {
    List<String> parts = List.of(script.split("(?m)^-- (before|step)\n"));
    Matcher server = Pattern.compile("-- server: (\\w+)").matcher(parts.get(0));
    return new Case(
        name,
        server.find() ? server.group(1) : "",
        Pattern.compile("-- config (\\w+): (.*)")
            .matcher(parts.get(0))
            .results()
            .collect(Collectors.toMap(each -> each.group(1), each -> each.group(2))),
        parts.subList(1, parts.size()));
  }

  boolean runsOn(MySqlServer mysql) {
    return server.isEmpty() || server.equals("mariadb") == mysql.isMariaDb();
  }

  String database() {
    return "case_" + name;
  }
}
