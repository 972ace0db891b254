package io.lakehop.mysql.server;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.schema.CascadeGraph;
import io.lakehop.mysql.schema.InformationSchema;
import java.util.List;
import java.util.Optional;

/** Finds the replication filters and hidden cascades that keep a table from being mirrored. */
public final class MirrorObstacles {
  private MirrorObstacles() {}

  /** {@code cascades} must have been built with this table among its captured tables. */
  public static Optional<Problem> of(
      TableName table,
      MySqlConfig config,
      InformationSchema catalog,
      CascadeGraph cascades,
      List<ReplicationFilter> filters) {
    return filteredOut(table, catalog, filters)
        .filter(any -> config.writtenOnReplica().stream().noneMatch(glob -> glob.matches(table)))
        .map(
            setting ->
                "MySQL is a replica whose %s keeps this table's changes from it. Mend the filter and the replica's copy, or add the table to mysql.exclude. If it is written on the replica itself, add it to mysql.written-on-replica."
                    .formatted(setting))
        .or(
            () ->
                cascades
                    .unseenAncestorOf(table)
                    .map(
                        parent ->
                            "Changes cascade to it from %s, whose own foreign keys Lakehop may not see, so it can't tell when they do. Run: GRANT SELECT ON %s TO %s;"
                                .formatted(parent, parent.quoted(), catalog.account())))
        .map(why -> new Problem(ProblemCode.HIDDEN_CHANGES, why));
  }

  /** The filter that keeps a table from a replica, if every channel filters the table out. */
  private static Optional<String> filteredOut(
      TableName table, InformationSchema catalog, List<ReplicationFilter> filters) {
    List<Optional<String>> verdicts =
        filters.stream().map(filter -> filter.excluding(table, catalog.ignoresCase())).toList();
    return verdicts.stream().allMatch(Optional::isPresent)
        ? verdicts.stream().flatMap(Optional::stream).findFirst()
        : Optional.empty();
  }
}
