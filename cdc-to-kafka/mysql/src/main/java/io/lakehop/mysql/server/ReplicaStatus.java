package io.lakehop.mysql.server;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.MySqlErrors;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.mysql.connect.MySqlSession;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads a server's {@link Replication}, and checks that its binlog has all that it applies. */
public final class ReplicaStatus {
  private static final String CLUSTER = "cluster";

  private final MySqlSession session;
  private final String address;
  private final boolean logsReplicated;
  private final boolean isGalera;
  private final boolean mayBeInGroup;
  private final String logSetting;
  private @Nullable String firstApplied;

  public ReplicaStatus(MySqlSession session, MySqlConfig config) {
    this.session = session;
    this.address = config.address();
    this.logSetting =
        session.variable("log_replica_updates").isEmpty()
            ? "log_slave_updates"
            : "log_replica_updates";
    this.logsReplicated = session.variable(logSetting).equals("ON");
    this.isGalera =
        !Set.of("", "none").contains(session.variable("wsrep_provider"))
            && !session.variable("wsrep_on").equals("OFF");
    this.mayBeInGroup = !session.variable("group_replication_group_name").isEmpty();
  }

  /**
   * Why the binlog can lack changes or DDL of any table, and the fix.
   *
   * @param hidesChanges false if the server may merely have been a replica in the past
   */
  public record Refusal(String why, boolean hidesChanges) {}

  public Optional<Refusal> refusal(Replication now) {
    firstApplied = requireNonNullElse(firstApplied, now.appliedGtids());
    boolean hasApplied = !now.appliedGtids().equals(firstApplied);
    if (logsReplicated || !(now.mayBeReplica() || hasApplied)) {
      return Optional.empty();
    }
    String why =
        "MySQL at %s is %s and has %s = OFF, so the changes that it gets from other servers are not in its binlog. Set %3$s = ON in its configuration and restart it, or point mysql.host at the server that takes the writes."
            .formatted(address, isGalera ? "a Galera node" : "a replica", logSetting);
    if (!isGalera) {
      why += " If it is no longer a replica, run RESET %s ALL there.".formatted(keyword());
      why += now.missingGrant() == null ? "" : " In either case, also run: " + now.missingGrant();
    }
    return Optional.of(
        new Refusal(why, hasApplied || !now.channels().isEmpty() || isAboveZero("Slaves_running")));
  }

  /** The GTIDs that MariaDB has applied as a replica; null if it writes them to its binlog. */
  public @Nullable String unloggedGtids(Replication now) {
    return logsReplicated ? null : now.appliedGtids();
  }

  /** Refuses a server that filters its own binlog, which can't change while the server runs. */
  public Optional<Refusal> filterRefusal() {
    return session
        .binlogFilter()
        .map(
            filter ->
                "MySQL at %s has %s. That filter goes by a session's default database, so it can keep any table's TRUNCATE or ALTER out of the binlog. Remove it from the server's configuration and restart it. To choose tables, use mysql.tables."
                    .formatted(address, filter))
        .map(why -> new Refusal(why, true));
  }

  public Replication look() {
    String applied =
        session.isMariaDb() ? session.query("SELECT @@global.gtid_slave_pos").get(0).text(0) : "";
    List<Replication.Channel> channels = new ArrayList<>();
    if (isGalera) {
      channels.add(galera());
    }
    try {
      session.queryByName(statusQuery()).forEach(row -> channels.add(channel(row)));
      if (mayBeInGroup) {
        channels.addAll(group());
      }
    } catch (LakehopException e) {
      if (!MySqlErrors.isDenial(MySqlSession.errorCode(e))) {
        throw e;
      }
      if (!session.isMariaDb() || !applied.isEmpty() || showsAChannel()) {
        return new Replication(channels, grant(), ReplicationFilter.of(session::variable), applied);
      }
    }
    return new Replication(channels, null, ReplicationFilter.NONE, applied);
  }

  private String keyword() {
    return logSetting.contains("replica") && !session.isMariaDb() ? "REPLICA" : "SLAVE";
  }

  private String statusQuery() {
    return session.isMariaDb() ? "SHOW ALL SLAVES STATUS" : "SHOW " + keyword() + " STATUS";
  }

  private String grant() {
    return "GRANT %s TO %s;"
        .formatted(
            session.isMariaDb()
                ? "SLAVE MONITOR ON *.*"
                : mayBeInGroup ? "SELECT ON performance_schema.*" : "REPLICATION CLIENT ON *.*",
            session.account());
  }

  /** These variables need no grant. The heartbeat period is set once a source is configured. */
  private boolean showsAChannel() {
    return isAboveZero("Slaves_running", "Slave_heartbeat_period");
  }

  private boolean isAboveZero(String... variables) {
    return session.status(variables).values().stream()
        .anyMatch(value -> Double.parseDouble("0" + value) > 0);
  }

  private Replication.Channel channel(Map<String, String> printed) {
    Map<String, String> row = new HashMap<>();
    printed.forEach(
        (name, value) ->
            row.put(name.replace("master", "source").replace("slave", "replica"), value));
    UnaryOperator<String> field = name -> row.getOrDefault(name, "");
    String name = field.apply("channel_name") + field.apply("connection_name");
    boolean receives = field.apply("replica_io_running").equals("Yes");
    boolean applies = field.apply("replica_sql_running").equals("Yes");
    // The replication error is left out, since its text can quote a row.
    String trouble =
        receives && applies
            ? null
            : "MySQL is a replica that is not %s%s, so the lag grows. See %s there. If it has been promoted, run RESET %s ALL."
                .formatted(
                    applies ? "receiving from its source" : "applying changes",
                    name.isEmpty() ? "" : " on channel " + name,
                    statusQuery(),
                    keyword());
    return new Replication.Channel(
        name,
        trouble,
        number(field.apply("seconds_behind_source")),
        new BinlogPosition(
            field.apply("source_log_file"), number(field.apply("read_source_log_pos"))),
        new BinlogPosition(
            field.apply("relay_source_log_file"), number(field.apply("exec_source_log_pos"))),
        field.apply("replica_sql_running_state").contains("read all relay log"),
        ReplicationFilter.of(field));
  }

  private Replication.Channel galera() {
    Map<String, String> status =
        session.status(
            "wsrep_ready",
            "wsrep_cluster_status",
            "wsrep_last_committed",
            "wsrep_local_recv_queue");
    return member(
        "ON".equals(status.get("wsrep_ready"))
            && "Primary".equalsIgnoreCase(status.get("wsrep_cluster_status")),
        number(status.getOrDefault("wsrep_last_committed", "")),
        number(status.getOrDefault("wsrep_local_recv_queue", "")));
  }

  /** Empty if the server has left its replication group and accepts writes by itself. */
  private List<Replication.Channel> group() {
    List<MySqlSession.Row> online =
        session.query(
            "SELECT count_transactions_remote_applied, count_transactions_remote_in_applier_queue"
                + " FROM performance_schema.replication_group_member_stats JOIN performance_schema.replication_group_members USING (member_id)"
                + " WHERE member_id = @@server_uuid AND member_state = 'ONLINE'");
    if (online.isEmpty()) {
      return session.variable("read_only").equals("ON") ? List.of(member(false, 0, 0)) : List.of();
    }
    return List.of(member(true, online.get(0).number(0), online.get(0).number(1)));
  }

  private static Replication.Channel member(boolean isJoined, long applied, long queued) {
    return new Replication.Channel(
        CLUSTER,
        isJoined
            ? null
            : "MySQL is a node that is cut off from its cluster, so the lag grows. Have it join again, or point mysql.host at another node.",
        0,
        new BinlogPosition(CLUSTER, applied + queued),
        new BinlogPosition(CLUSTER, applied),
        queued == 0,
        ReplicationFilter.NONE);
  }

  private static long number(String text) {
    return text.matches("\\d{1,18}") ? Long.parseLong(text) : 0;
  }
}
