package io.lakehop.model.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.schema.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The {@code mysql} section.
 *
 * @param writtenOnReplica the tables that are mirrored though a replica's filters leave them out
 * @param serverId the id that the binlog connection registers under; null to derive one
 * @param hashKey the key of the {@code hash} mask
 * @param snapshotConnections how many snapshot chunks are read at once
 * @param rowsPerSecond the limit for all snapshots together; 0 for no limit
 * @param autoResyncRows a table with more rows gets a new snapshot only when a user asks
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
  private static final Pattern HOST =
      Pattern.compile("[\\w.-]+|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*");
  private static final int SHORTEST_HASH_KEY = 16;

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

  /** Whether {@code mysql.tables} lists the table by its exact name, not only by a glob. */
  public boolean names(TableName table) {
    return tables.stream().anyMatch(glob -> glob.isExact() && glob.matches(table));
  }

  public String address() {
    return address(host, port);
  }

  public static String address(String host, int port) {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  /** Whether the text is a host name or an IP address, with nothing else that a JDBC URL takes. */
  public static boolean isHost(String text) {
    return HOST.matcher(text).matches();
  }

  /** The given JDBC driver options, and those that every login to MySQL needs. */
  public static Properties loginProperties(
      String user, String password, Map<String, String> options) {
    Properties properties = new Properties();
    properties.putAll(options);
    properties.setProperty("user", user);
    properties.setProperty("password", password);
    properties.setProperty("characterEncoding", "UTF-8");
    properties.setProperty("allowPublicKeyRetrieval", "true");
    properties.setProperty("connectTimeout", "5000");
    return properties;
  }

  /**
   * The binlog connection's server id. MySQL closes a binlog connection when another uses the same
   * id. So the default is derived from the control topic's id, which differs between pipelines of
   * the same name on two Kafka clusters.
   */
  public long serverIdFor(String pipeline, String controlTopicId) {
    long hash =
        UUID.nameUUIDFromBytes((pipeline + " " + controlTopicId).getBytes(UTF_8))
            .getLeastSignificantBits();
    return serverId != null ? serverId : 1_000_000_000L + Math.floorMod(hash, 3_000_000_000L);
  }

  static MySqlConfig read(Section mysql) {
    mysql
        .required("mysql: {host: 127.0.0.1, user: cdc, tables: [shop.*]}")
        .allowing(
            "host",
            "port",
            "user",
            "password",
            "ssl",
            "hash-key",
            "tables",
            "exclude",
            "written-on-replica",
            "server-id",
            "snapshot");
    Section snapshot =
        mysql
            .get("snapshot")
            .allowing("connections", "chunk-rows", "rows-per-second", "auto-resync-rows");
    List<TableGlob> tables = mysql.get("tables").listOrEmpty(TableGlob::parse);
    if (tables.isEmpty()) {
      throw mysql.get("tables").error("name the tables to mirror, for example `tables: [shop.*]`.");
    }

    return new MySqlConfig(
        mysql.get("host").required("host: 127.0.0.1").value(MySqlConfig::parseHost),
        mysql.get("port").value(ValueParsers.upTo(65_535), 3306),
        mysql.get("user").required("user: cdc").rawText(),
        new Secret(mysql.get("password").rawText()),
        MySqlTls.read(mysql.get("ssl")),
        mysql.get("hash-key").valueOrNull(MySqlConfig::parseHashKey),
        tables,
        mysql.get("exclude").listOrEmpty(TableGlob::parse),
        mysql.get("written-on-replica").listOrEmpty(TableGlob::parse),
        mysql.get("server-id").valueOrNull(ValueParsers.upToLong(0xFFFF_FFFFL)),
        snapshot.get("connections").value(ValueParsers.upTo(64), 2),
        snapshot.get("chunk-rows").value(ValueParsers.upTo(10_000_000), 100_000),
        snapshot.get("rows-per-second").value(ValueParsers.upToLong(1_000_000_000), 0L),
        snapshot.get("auto-resync-rows").value(ValueParsers.upToLong(1L << 50), 50_000_000L));
  }

  private static Secret parseHashKey(String text) {
    if (text.length() < SHORTEST_HASH_KEY) {
      throw new IllegalArgumentException(
          "a key of fewer than %d characters can be guessed. Make one with `openssl rand -hex 32`."
              .formatted(SHORTEST_HASH_KEY));
    }
    return new Secret(text);
  }

  private static String parseHost(String text) {
    if (!isHost(text)) {
      throw new IllegalArgumentException(
          "write only the host's name or address here. The port has its own key, `port`.");
    }
    return text;
  }
}
