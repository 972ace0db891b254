package io.lakehop.cli;

import io.lakehop.model.config.TableGlob;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.text.Spelling;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** Parses the values of options. A bad value becomes a usage error that names its option. */
final class OptionValues {
  private OptionValues() {}

  /** {@code parser} throws an IllegalArgumentException whose message is meant for users. */
  static <T> T parse(String option, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw LakehopException.usage(option + ": " + e.getMessage());
    }
  }

  /**
   * Resolves {@code --table} options, each an exact name or else a glob that matches a table.
   * Either may begin with a server and a colon.
   */
  static List<TableName> tables(List<TableName> known, List<String> globs) {
    Set<TableName> chosen = new TreeSet<>();
    for (String text : globs) {
      List<TableName> matches =
          known.stream().filter(table -> table.toString().equals(text)).toList();
      if (matches.isEmpty()) {
        String server =
            known.stream()
                .map(TableName::server)
                .filter(name -> text.startsWith(name + ":"))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        TableGlob glob =
            parse(
                "--table",
                server == null ? text : text.substring(server.length() + 1),
                TableGlob::parse);
        matches =
            known.stream()
                .filter(
                    table ->
                        glob.matches(table) && (server == null || server.equals(table.server())))
                .toList();
      }
      if (matches.isEmpty()) {
        String advice = Spelling.advice(text, known.stream().map(TableName::toString).toList());
        throw LakehopException.usage(
            "--table: %s matches no table of this pipeline. %s".formatted(text, advice));
      }
      chosen.addAll(matches);
    }
    return List.copyOf(chosen);
  }
}
