package io.lakehop.lake.tag;

import io.lakehop.model.config.LakeConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.text.Output;

/** The names that a person may give a tag. */
final class TagNames {
  private TagNames() {}

  /** Throws a usage error for a name that engines would misread, or that Lakehop gives itself. */
  static void check(String name, LakeConfig lake) {
    String why;
    if (!name.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,99}")) {
      why =
          "Use up to 100 letters, digits, dots, dashes and underscores, with a letter or a digit first.";
    } else if (name.matches("\\d+")) {
      why = "Spark would take a number for a snapshot's id. Add a letter or a dash.";
    } else if (name.matches("(?i)main|(lakehop|before-rebuild|before-adopt)-.*")) {
      why = "Iceberg or Lakehop uses that name itself. Choose another.";
    } else if (lake.tags() != null && name.matches("\\d{4}-\\d\\d-\\d\\d(T\\d\\d(-2)?)?")) {
      why = "lake.tags gives the names of days and hours. Add a word to it.";
    } else {
      return;
    }
    throw LakehopException.usage(Output.printable("'" + name + "' can't name a tag. " + why));
  }
}
