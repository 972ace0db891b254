package io.lakehop.mysql.server;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.Mark;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A server's replication status at one moment. A Galera cluster and a replication group each count
 * as a channel.
 *
 * @param missingGrant the GRANT that is needed to see the status; null if it is visible, or if
 *     nothing suggests that the server is a replica
 * @param hiddenFilter the filter of the default channel, which is visible without that grant
 * @param appliedGtids MariaDB's {@code gtid_slave_pos}
 */
public record Replication(
    List<Channel> channels,
    @Nullable String missingGrant,
    ReplicationFilter hiddenFilter,
    String appliedGtids) {

  /**
   * One stream of changes into the server.
   *
   * @param trouble why it is not running, and the fix; null if it is
   * @param secondsBehind the age of what it is applying, or 0
   * @param isWaiting whether it says that it has nothing to apply
   */
  public record Channel(
      String name,
      @Nullable String trouble,
      long secondsBehind,
      BinlogPosition received,
      BinlogPosition applied,
      boolean isWaiting,
      ReplicationFilter filter) {}

  public boolean mayBeReplica() {
    return !channels.isEmpty() || missingGrant != null;
  }

  /** The filter of each channel. */
  public List<ReplicationFilter> filters() {
    return missingGrant != null
        ? List.of(hiddenFilter)
        : channels.stream().map(Channel::filter).toList();
  }

  /** A warning for users, if the server's data may be old for a reason other than load. */
  public Optional<Mark.Replica> remark() {
    if (missingGrant != null) {
      return Optional.of(
          new Mark.Replica(
              "MySQL is or was a replica, and Lakehop may not see how far behind it is. So the lag is unknown, and no Hive partition completes by partition time. Run: "
                  + missingGrant,
              true));
    }
    return channels.stream()
        .flatMap(channel -> Stream.ofNullable(channel.trouble))
        .findFirst()
        .map(trouble -> new Mark.Replica(trouble, false));
  }
}
