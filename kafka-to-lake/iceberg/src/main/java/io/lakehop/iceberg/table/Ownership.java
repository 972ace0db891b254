package io.lakehop.iceberg.table;

import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.util.Map;

/** Checks which pipeline may write a lake table. Both stores keep that in table properties. */
public final class Ownership {
  /** Names the pipeline and the source. */
  public static final String OWNER = "lakehop.owner";

  /** Marks a table that users made, whose layout Lakehop keeps. */
  public static final String GIVEN = "lakehop.given";

  private Ownership() {}

  public static boolean isOurs(Destination wanted, Map<String, String> properties) {
    return wanted.owner().equals(HiveNames.inLatin1(properties.getOrDefault(OWNER, "")));
  }

  public static boolean isUnclaimed(Map<String, String> properties) {
    return !properties.containsKey(OWNER);
  }

  /** Fences a writer whose table was taken from it. */
  public static void checkStillOurs(Destination wanted, Map<String, String> properties) {
    if (!isOurs(wanted, properties)) {
      throw new TableProblem(
          ProblemCode.FOREIGN_TABLE,
          "Lake table %s %s, so this pipeline no longer writes it. Give this table another `name` in the config, or take it out, and restart."
              .formatted(
                  wanted.place(),
                  isUnclaimed(properties)
                      ? "was replaced by another"
                      : "now belongs to " + properties.get(OWNER)));
    }
  }

  /** Throws for a table of another pipeline, unless the config adopts it. */
  public static void checkNotAnothers(Destination wanted, Map<String, String> properties) {
    if (!isUnclaimed(properties) && !isOurs(wanted, properties)) {
      checkAdopted(wanted, "belongs to " + properties.get(OWNER));
    }
  }

  /** Throws for a table that has an obstacle, unless the config adopts it. */
  public static void checkAdopted(Destination wanted, String obstacle) {
    if (!wanted.options().adopts()) {
      throw refusal(
          wanted,
          obstacle,
          wanted.isAppendOnly()
              ? "set `adopt: true` for it to add to its rows, or "
              : "set `adopt: true` for it to replace what it holds, or ");
    }
  }

  public static TableProblem refusal(Destination wanted, String obstacle, String otherWay) {
    return new TableProblem(
        ProblemCode.FOREIGN_TABLE,
        "Lake table %s %s. Give this table another `name` or `database` in the config, or %selse %s, and restart."
            .formatted(wanted.place(), obstacle, otherWay, wanted.place().howToDrop()));
  }
}
