package io.lakehop.acceptance;

import io.lakehop.stack.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A scenario for {@link CasesTest} and {@link TrinoTest}: a database that is built and then changed
 * in steps. Most cases are SQL files in {@code src/test/resources/cases}, whose comment lines
 * docs/development.md explains.
 *
 * @param server {@code mysql8} or {@code mariadb} if the case needs that server, else empty
 * @param readOnce matches the names of the tables that must get their changes from the binlog, with
 *     no second snapshot
 * @param tableConfigs by table, its entry under {@code tables} in the config
 * @param steps the first runs before the pipeline starts, and each later one once the pipeline has
 *     caught up
 */
record Case(
    String name,
    String server,
    String readOnce,
    Map<String, String> tableConfigs,
    List<Block> blocks,
    List<Consumer<Database>> steps) {

  private static final String OF_KEYS = "key_(?!cascade|shared).*";

  /** A table that must be blocked after some steps, with a message that has this text. */
  record Block(String table, List<Integer> steps, String text) {}

  static List<Case> fromFiles() throws IOException {
    List<Case> cases = new ArrayList<>();
    try (Stream<Path> files =
        Files.list(Servers.HOME.resolve("harness/acceptance/src/test/resources/cases"))) {
      for (Path file : files.sorted().toList()) {
        cases.add(parse(file.getFileName().toString().replace(".sql", ""), Files.readString(file)));
      }
    }
    return cases;
  }

  private static Case parse(String name, String script) {
    List<String> parts = List.of(script.split("(?m)^-- (before|step)\n"));
    Matcher server = Pattern.compile("-- server: (\\w+)").matcher(parts.get(0));
    Matcher once = Pattern.compile("-- reads: once(?: for (.*))?").matcher(parts.get(0));
    List<Block> blocks =
        Pattern.compile("-- blocked (\\w+) in steps ([\\d ]+): (.*)")
            .matcher(parts.get(0))
            .results()
            .map(
                each ->
                    new Block(
                        each.group(1),
                        Stream.of(each.group(2).split(" ")).map(Integer::valueOf).toList(),
                        each.group(3)))
            .toList();
    String readOnce =
        blocks.isEmpty() && name.matches("type_(?!enum_labels).*|" + OF_KEYS) ? ".*" : "";
    return new Case(
        name,
        server.find() ? server.group(1) : "",
        once.find() ? Objects.requireNonNullElse(once.group(1), ".*") : readOnce,
        Pattern.compile("-- config (\\w+): (.*)")
            .matcher(parts.get(0))
            .results()
            .collect(Collectors.toMap(each -> each.group(1), each -> each.group(2))),
        blocks,
        scripts(name, parts.subList(1, parts.size())));
  }

  static List<Consumer<Database>> scripts(String name, List<String> scripts) {
    return scripts.stream()
        .<Consumer<Database>>map(script -> mysql -> mysql.run("USE case_" + name + "; " + script))
        .toList();
  }

  /**
   * Whether the case must also run through a pipeline that is stopped during each step. A restart
   * makes no difference to how values are decoded. For keys it matters only to hop 2, which must
   * find them again and can't tell the servers apart, so one server is enough. A blocked table
   * always needs the restart.
   */
  boolean needsRestartsOn(MySqlServer mysql) {
    boolean isOfValues = name.matches("(type|random)_(?!enum_labels).*");
    boolean isOfKeys = name.matches(OF_KEYS);
    return !blocks.isEmpty()
        || (!isOfValues && (!isOfKeys || mysql.isMariaDb() || !server.isEmpty()));
  }

  boolean runsOn(MySqlServer mysql) {
    return server.isEmpty() || server.equals("mariadb") == mysql.isMariaDb();
  }

  String database() {
    return "case_" + name;
  }
}
