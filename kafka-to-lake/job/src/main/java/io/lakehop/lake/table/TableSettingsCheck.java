package io.lakehop.lake.table;

import io.lakehop.hive.publish.CommitPolicies;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.util.HashMap;
import java.util.Map;

/** Checks tables' settings one after another, and that no two of them share a lake table. */
public final class TableSettingsCheck {
  private final Map<LakeTableId, String> owners = new HashMap<>();

  /** Throws a {@link TableProblem} for the first mistake. */
  public void check(Destination destination) {
    String rival = owners.putIfAbsent(destination.place(), destination.schema().table().toString());
    if (rival != null) {
      throw new TableProblem(
          ProblemCode.NAME_TAKEN,
          "It would share lake table %s with %s. Give one of them another `name` in the config."
              .formatted(destination.place(), rival));
    }
    TableLayout.of(destination);
    if (destination.place().isHive()) {
      CommitPolicies.check(destination.options().hive());
    }
  }
}
