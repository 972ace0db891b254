package io.lakehop.lake.table;

import io.lakehop.hive.publish.CommitPolicies;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableName;
import java.util.HashMap;
import java.util.Map;

/** Checks tables' settings one after another, and that no two of them share a lake table. */
public final class TableSettingsCheck {
  private final Map<LakeTableId, TableName> owners = new HashMap<>();

  /** Throws a {@link TableProblem} for the first mistake. */
  public void check(Destination destination) {
    TableName table = destination.schema().table();
    TableName rival = owners.putIfAbsent(destination.place(), table);
    if (rival != null) {
      throw new TableProblem(
          ProblemCode.NAME_TAKEN,
          "It would share lake table %s with %s. %s"
              .formatted(
                  destination.place(),
                  rival,
                  !rival.isMerged()
                          && !table.isMerged()
                          && !rival.equals(table)
                          && rival.on(null).equals(table.on(null))
                      ? "Give them a `merge-into`, or put one in its server's `exclude`."
                      : "Give one of them another `name` in the config."));
    }
    TableLayout.of(destination);
    if (destination.place().isHive()) {
      CommitPolicies.check(destination.options().hive());
    }
  }
}
