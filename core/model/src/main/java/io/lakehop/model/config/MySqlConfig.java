package io.lakehop.model.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.schema.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The {@code mysql} section.
 *
 * @param writtenOnReplica the tables that are mirrored though a replica's filters leave them out
 * @param serverId the id that the binlog connection registers under; null for one of its own
 * @param hashKey the key of the {@code hash} mask
 * @param snapshotConnections how many chunks are read at once
 * @param rowsPerSecond the most that all reads together take; 0 for no limit
 * @param autoResyncRows a larger table is read again only when someone asks
 */
public record MySqlConfig(
    String host,
    int port,
    String user,
    Secret password,
    MySqlTls tls,
    @Nullable Secret hashKey,
    List<TableGlob> tables,
    List<TableGlob> exclude,
    List<TableGlob> writtenOnReplica,
    @Nullable Long serverId,
    int snapshotConnections,
    int chunkRows,
    long rowsPerSecond,
    long autoResyncRows)
    implements Serializable {
  private static final Set<String> SYSTEM_DATABASES =
      Set.of("information_schema", "mysql", "performance_schema", "sys");

  public boolean captures(TableName table) {
    return !SYSTEM_DATABASES.contains(table.database())
        && tables.stream().anyMatch(glob -> glob.matches(table))
        && exclude.stream().noneMatch(glob -> glob.matches(table));
  }

  public MySqlConfig withLogin(String otherUser, Secret otherPassword) {
    return new MySqlConfig(
        host,
        port,
        otherUser,
        otherPassword,
        tls,
        hashKey,
        tables,
        exclude,
        writtenOnReplica,
        serverId,
        snapshotConnections,
        chunkRows,
        rowsPerSecond,
        autoResyncRows);
  }

  /** Whether {@code mysql.tables} has its very name, and not only a glob for it. */
  public boolean names(TableName table) {
    return tables.stream().anyMatch(glob -> glob.isExact() && glob.matches(table));
  }

  public String address() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  /**
   * The binlog connection's id. MySQL ends a stream when another asks under its id, so the default
   * comes from the control topic's id, which pipelines of one name on two Kafkas do not share.
   */
  public long serverIdFor(String pipeline, String controlTopicId) {
    long hash =
        UUID.nameUUIDFromBytes((pipeline + " " + controlTopicId).getBytes(UTF_8))
            .getLeastSignificantBits();
    return serverId != null ? serverId : 1_000_000_000L + Math.floorMod(hash, 3_000_000_000L);
  }
}
