package io.lakehop.contract.config;

import static java.util.Objects.requireNonNull;

import io.lakehop.contract.wire.Store;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/** Turns the config file into a {@link Config}, or into one message that names the line to mend. */
public final class ConfigReader {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,63}");
  private static final Pattern HOST =
      Pattern.compile("[\\w.-]+|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*");
  private static final Pattern BROKER =
      Pattern.compile("(\\w+://)?[\\w.:\\[\\]-]+:([1-5]?\\d{1,4}|6[0-4]\\d{3}|65[0-4]\\d\\d)");

  private ConfigReader() {}

  /**
   * Reads the file. Only the given parts must be there, and only they are looked into. A lake with
   * streams can do without MySQL.
   */
  public static Config read(Path file, Part... parts) {
    return read(file, System.getenv(), parts);
  }

  /** The parts of the hops that the file is for: both, unless it has the section of only one. */
  public static Part[] partsIn(Path file) {
    Section root =
        new Section(file, new Substitution(file, Map.of()), "", 0, YamlFile.compose(file));
    boolean mysql = root.get("mysql").isPresent();
    return mysql == root.get("lake").isPresent()
        ? Part.values()
        : new Part[] {mysql ? Part.MYSQL : Part.LAKE, Part.KAFKA};
  }

  static Config read(Path file, Map<String, String> environment, Part... parts) {
    Substitution substitution =
        new Substitution(requireNonNull(file.toAbsolutePath().getParent()), environment);
    Section root =
        new Section(file, substitution, "", 0, YamlFile.compose(file))
            .allowing("name", "state-dir", "mysql", "kafka", "flink", "lake", "tables", "streams");
    List<Part> wanted = List.of(parts);
    String name = root.get("name").required("name: shop").value(ConfigReader::name);
    LakeConfig lake =
        wanted.contains(Part.LAKE) ? LakeSection.read(root.get("lake"), substitution) : null;
    List<Store> stores = lake == null ? List.of(Store.values()) : lake.stores();
    List<StreamConfig> streams = streams(root.get("streams"), stores);
    boolean onlyStreams = lake != null && !streams.isEmpty() && !root.get("mysql").isPresent();
    return new Config(
        name,
        root.get("state-dir").value(substitution::path, substitution.path("state")).toString(),
        wanted.contains(Part.MYSQL) && !onlyStreams ? mysql(root.get("mysql"), name) : null,
        wanted.contains(Part.KAFKA) ? kafka(root.get("kafka")) : null,
        new Settings(root.get("flink").properties()),
        lake,
        tables(root.get("tables"), stores),
        streams);
  }

  private static MySqlConfig mysql(Section mysql, String pipeline) {
    mysql
        .required("mysql: {host: 127.0.0.1, user: cdc, tables: [shop.*]}")
        .allowing("host", "port", "user", "password", "tables", "exclude", "server-id", "snapshot");
    Section snapshot =
        mysql.get("snapshot").allowing("connections", "chunk-rows", "auto-resync-rows");
    List<TableGlob> tables = mysql.get("tables").list(TableGlob::parse);
    if (tables == null || tables.isEmpty()) {
      throw mysql.get("tables").error("name the tables to mirror, for example `tables: [shop.*]`.");
    }
    long ownServerId = 1_000_000_000L + Math.floorMod(pipeline.hashCode(), 1_000_000_000);
    return new MySqlConfig(
        mysql.get("host").required("host: 127.0.0.1").value(ConfigReader::host),
        mysql.get("port").value(Values.upTo(65_535), 3306),
        mysql.get("user").required("user: cdc").rawText(),
        new Secret(mysql.get("password").rawText()),
        tables,
        Objects.requireNonNullElse(mysql.get("exclude").list(TableGlob::parse), List.of()),
        mysql.get("server-id").value(text -> Values.number(text, 0xFFFF_FFFFL), ownServerId),
        snapshot.get("connections").value(Values.upTo(64), 2),
        snapshot.get("chunk-rows").value(Values.upTo(10_000_000), 100_000),
        snapshot.get("auto-resync-rows").value(text -> Values.number(text, 1L << 50), 50_000_000L));
  }

  private static KafkaConfig kafka(Section kafka) {
    String example = "bootstrap-servers: 127.0.0.1:9092";
    kafka
        .required("kafka: {" + example + "}")
        .allowing("bootstrap-servers", "properties", "topics");
    Section topics =
        kafka.get("topics").allowing("create", "partitions", "replication-factor", "properties");
    Section replication = topics.get("replication-factor");
    List<String> brokers = kafka.get("bootstrap-servers").list(ConfigReader::broker);
    if (brokers == null || brokers.isEmpty()) {
      throw kafka.get("bootstrap-servers").error("name a broker, for example `" + example + "`.");
    }
    return new KafkaConfig(
        String.join(",", brokers),
        new Settings(kafka.get("properties").properties()),
        topics.get("create").value(Values::flag, true),
        topics.get("partitions").value(Values.upTo(1024), 4),
        replication.isPresent() ? replication.value(Values.upTo(32)) : null,
        new Settings(topics.get("properties").properties()));
  }

  private static List<StreamConfig> streams(Section streams, List<Store> stores) {
    return streams.entries().entrySet().stream()
        .map(entry -> StreamSection.read(entry.getKey(), entry.getValue(), stores))
        .toList();
  }

  private static List<Config.TableRule> tables(Section tables, List<Store> stores) {
    return tables.entries().entrySet().stream()
        .map(
            entry ->
                new Config.TableRule(
                    entry.getValue().checked(TableGlob::parse, entry.getKey()),
                    TableSection.table(entry.getValue(), stores)))
        .toList();
  }

  private static String name(String text) {
    return Values.matching(NAME, text, "a pipeline name. Use up to 64 letters, digits, - and _.");
  }

  private static String host(String text) {
    if (!HOST.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "write only the host's name or address here. The port has its own key, `port`.");
    }
    return text;
  }

  private static String broker(String text) {
    return Values.matching(
        BROKER, text, "a broker's address. Write host:port, with commas between several.");
  }
}
