package io.lakehop.cli;

import io.lakehop.model.config.TableGlob;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.text.Spelling;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Resolves {@code --table} options. */
final class TableChoice {
  private TableChoice() {}

  /** The tables that the globs match. Each glob must match one. */
  static List<TableName> among(List<TableName> known, List<String> globs) {
    Set<TableName> chosen = new TreeSet<>();
    for (String text : globs) {
      List<TableName> matches =
          known.stream().filter(table -> table.toString().equals(text)).toList();
      try {
        matches =
            matches.isEmpty()
                ? known.stream().filter(TableGlob.parse(text)::matches).toList()
                : matches;
      } catch (IllegalArgumentException e) {
        throw LakehopException.usage("--table: " + e.getMessage());
      }
      if (matches.isEmpty()) {
        throw LakehopException.usage(
            "--table: %s matches no table of this pipeline. %s"
                .formatted(
                    text, Spelling.advice(text, known.stream().map(TableName::toString).toList())));
      }
      chosen.addAll(matches);
    }
    return List.copyOf(chosen);
  }
}
