package io.lakehop.mysql.server;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.binlog.Gtids;
import io.lakehop.mysql.connect.MySqlSession;
import java.util.Collection;
import java.util.Optional;
import java.util.stream.Collectors;

/** Tells whether the server of {@code mysql.snapshot.host} may be read in place of the primary. */
public record SnapshotReplica(MySqlSession session, MySqlConfig config) {

  /** All transactions that a primary has committed. Empty text if it gives them no GTIDs. */
  public static String committedOn(MySqlSession primary) {
    return primary.isMariaDb()
        ? primary.query("SELECT @@global.gtid_binlog_pos").get(0).text(0)
        : primary.variable("gtid_mode").equals("ON") ? executed(primary) : "";
  }

  private static String executed(MySqlSession server) {
    return server
        .query(
            server.isMariaDb() ? "SELECT @@global.gtid_slave_pos" : "SELECT @@global.gtid_executed")
        .get(0)
        .text(0);
  }

  /** A sentence on why the primary must serve the reads of these tables, if it must. */
  public Optional<String> obstacle(String gtids, Collection<TableName> tables) {
    String lead = "The primary is read in place of mysql.snapshot.host, because ";
    if (gtids.isEmpty()) {
      return Optional.of(
          lead + "it has no GTIDs, by which alone a replica's place is known. Turn gtid_mode on.");
    }
    if (!Gtids.parse(executed(session)).sharesASourceWith(Gtids.parse(gtids))) {
      return Optional.of(
          lead
              + config.address()
              + " has none of its transactions. Name a replica of this server.");
    }
    return new ReplicaStatus(session, config)
        .look().filters().stream()
            .flatMap(
                filter -> tables.stream().flatMap(table -> filter.excluding(table, true).stream()))
            .findFirst()
            .map(
                setting ->
                    lead
                        + "%s leaves tables out by %s. That holds only for those tables."
                            .formatted(config.address(), setting));
  }

  /** Whether queries on the replica see all of these transactions. */
  public boolean has(String gtids) {
    if (!session.isMariaDb()) {
      return session.query("SELECT GTID_SUBSET(?, @@global.gtid_executed)", gtids).get(0).number(0)
          == 1;
    }
    String last =
        Gtids.parse(gtids).lastOfEachDomain().stream()
            .map(gtid -> gtid.source() + "-" + gtid.number())
            .collect(Collectors.joining(","));
    return session.query("SELECT MASTER_GTID_WAIT(?, 0)", last).get(0).text(0).equals("0");
  }
}
