package io.lakehop.model.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.schema.TableName;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One server of the {@code mysql} section.
 *
 * @param writtenOnReplica the tables that are mirrored though a replica's filters leave them out
 * @param serverId the id that the binlog connection registers under; null to derive one
 * @param hashKey the key of the {@code hash} mask
 * @param snapshotConnections how many snapshot chunks are read at once
 * @param rowsPerSecond the limit for all snapshots together; 0 for no limit
 * @param autoResyncRows a table with more rows gets a new snapshot only when a user asks
 * @param name its key in {@code mysql.servers}; null if there is no such section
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
    long autoResyncRows,
    @Nullable String name,
    @Nullable Replica replica)
    implements Serializable {

  /** The server that {@code snapshot.host} names. */
  public record Replica(String host, int port) implements Serializable {}

  private static final Pattern SERVER_NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9-]{0,31}");
  private static final List<String> KEYS =
      List.of(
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
        autoResyncRows,
        name,
        replica);
  }

  /** The same settings for the replica that serves snapshots, if there is one. */
  public Optional<MySqlConfig> onReplica() {
    return Optional.ofNullable(replica)
        .map(
            other ->
                new MySqlConfig(
                    other.host,
                    other.port,
                    user,
                    password,
                    tls,
                    hashKey,
                    tables,
                    exclude,
                    writtenOnReplica,
                    serverId,
                    snapshotConnections,
                    chunkRows,
                    rowsPerSecond,
                    autoResyncRows,
                    name,
                    null));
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

  static List<MySqlConfig> readAll(Section mysql) {
    mysql
        .required("mysql: {host: 127.0.0.1, user: cdc, tables: [shop.*]}")
        .allowing(Stream.concat(KEYS.stream(), Stream.of("servers")).toArray(String[]::new));
    Section servers = mysql.get("servers");
    if (!servers.isWritten()) {
      return List.of(read(null, mysql, mysql));
    }
    if (!servers.isMapping() || servers.entries().isEmpty()) {
      throw servers.error(
          "name each server, for example `servers: {east: {host: db1}, west: {host: db2}}`.");
    }
    List<MySqlConfig> all = new ArrayList<>();
    servers
        .entries()
        .forEach(
            (key, own) -> {
              String name =
                  own.checked(
                      text ->
                          ValueParsers.matching(
                              SERVER_NAME,
                              text,
                              "a server's name. Use up to 32 letters, digits and -."),
                      key);
              MySqlConfig server = read(name, own.allowing(KEYS.toArray(String[]::new)), mysql);
              for (MySqlConfig other : all) {
                if (other.address().equalsIgnoreCase(server.address())) {
                  throw own.error(
                      "server %s is at %s too. Give each its own host or port."
                          .formatted(other.name, server.address()));
                }
              }
              all.add(server);
            });
    return List.copyOf(all);
  }

  /** Reads a server, which takes from {@code shared} each key that it does not have itself. */
  private static MySqlConfig read(@Nullable String name, Section own, Section shared) {
    Function<String, Section> mysql = key -> own.get(key, shared);
    for (Section each : List.of(own, shared)) {
      each.get("snapshot")
          .allowing(
              "connections", "chunk-rows", "rows-per-second", "auto-resync-rows", "host", "port");
    }
    Function<String, Section> snapshot =
        key -> own.get("snapshot").get(key, shared.get("snapshot"));
    List<TableGlob> tables = mysql.apply("tables").listOrEmpty(TableGlob::parse);
    if (tables.isEmpty()) {
      throw mysql
          .apply("tables")
          .error("name the tables to mirror, for example `tables: [shop.*]`.");
    }
    String host = mysql.apply("host").required("host: 127.0.0.1").value(MySqlConfig::parseHost);
    int port = mysql.apply("port").value(ValueParsers.upTo(65_535), 3306);
    Replica replica =
        snapshot.apply("host").isPresent() || snapshot.apply("port").isPresent()
            ? new Replica(
                snapshot.apply("host").value(MySqlConfig::parseHost, host),
                snapshot.apply("port").value(ValueParsers.upTo(65_535), port))
            : null;
    return new MySqlConfig(
        host,
        port,
        mysql.apply("user").required("user: cdc").rawText(),
        new Secret(mysql.apply("password").rawText()),
        MySqlTls.read(mysql.apply("ssl")),
        mysql.apply("hash-key").valueOrNull(MySqlConfig::parseHashKey),
        tables,
        mysql.apply("exclude").listOrEmpty(TableGlob::parse),
        mysql.apply("written-on-replica").listOrEmpty(TableGlob::parse),
        mysql.apply("server-id").valueOrNull(ValueParsers.upToLong(0xFFFF_FFFFL)),
        snapshot.apply("connections").value(ValueParsers.upTo(64), 2),
        snapshot.apply("chunk-rows").value(ValueParsers.upTo(10_000_000), 100_000),
        snapshot.apply("rows-per-second").value(ValueParsers.upToLong(1_000_000_000), 0L),
        snapshot.apply("auto-resync-rows").value(ValueParsers.upToLong(1L << 50), 50_000_000L),
        name,
        replica);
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
