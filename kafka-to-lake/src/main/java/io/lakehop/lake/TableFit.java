package io.lakehop.lake;

import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Layout;
import io.lakehop.lake.catalog.Place;
import io.lakehop.lake.publish.Policies;
import java.util.HashMap;
import java.util.Map;

/** Finds the mistakes in a table's settings, among them a name that an earlier table has. */
public final class TableFit {
  private final Map<Place, String> owners = new HashMap<>();

  /** Throws a {@link TableProblem} for the first. */
  public void check(Destination destination) {
    String rival = owners.putIfAbsent(destination.place(), destination.schema().table().toString());
    if (rival != null) {
      throw new TableProblem(
          ProblemCode.NAME_TAKEN,
          "It would share lake table %s with %s. Give one of them another `name` in the config."
              .formatted(destination.place(), rival));
    }
    Layout.of(destination);
    if (destination.place().isHive()) {
      Policies.check(destination.options().hive());
    }
  }
}
