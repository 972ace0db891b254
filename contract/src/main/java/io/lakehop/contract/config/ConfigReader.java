package io.lakehop.contract.config;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Turns the config file into a {@link Config}, or into one message that names the line to mend. */
public final class ConfigReader {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,63}");
  private static final Pattern HOST =
      Pattern.compile("[\\w.-]+|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*");
  private static final Pattern BROKER =
      Pattern.compile("(\\w+://)?[\\w.:\\[\\]-]+:([1-5]?\\d{1,4}|6[0-4]\\d{3}|65[0-4]\\d\\d)");
  private static final Pattern URI_SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]+:.*");

  private ConfigReader() {}

  /** Reads the file. Only the given parts must be there, and only they are looked into. */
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
            .allowing("name", "state-dir", "mysql", "kafka", "flink", "lake", "tables");
    List<Part> wanted = List.of(parts);
    String name = root.get("name").required("name: shop").value(ConfigReader::name);
    return new Config(
        name,
        root.get("state-dir").value(substitution::path, substitution.path("state")).toString(),
        wanted.contains(Part.MYSQL) ? mysql(root.get("mysql"), name) : null,
        wanted.contains(Part.KAFKA) ? kafka(root.get("kafka")) : null,
        new Settings(root.get("flink").properties()),
        wanted.contains(Part.LAKE) ? lake(root.get("lake"), substitution) : null,
        tables(root.get("tables")));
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
        mysql.get("port").value(upTo(65_535), 3306),
        mysql.get("user").required("user: cdc").rawText(),
        new Secret(mysql.get("password").rawText()),
        tables,
        Objects.requireNonNullElse(mysql.get("exclude").list(TableGlob::parse), List.of()),
        mysql.get("server-id").value(text -> number(text, 0xFFFF_FFFFL), ownServerId),
        snapshot.get("connections").value(upTo(64), 2),
        snapshot.get("chunk-rows").value(upTo(10_000_000), 100_000),
        snapshot.get("auto-resync-rows").value(text -> number(text, 1L << 50), 50_000_000L));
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
        topics.get("create").value(ConfigReader::flag, true),
        topics.get("partitions").value(upTo(1024), 4),
        replication.isPresent() ? replication.value(upTo(32)) : null,
        new Settings(topics.get("properties").properties()));
  }

  private static LakeConfig lake(Section lake, Substitution substitution) {
    String example = "catalog: {type: hadoop, warehouse: ./warehouse}";
    lake.required("lake: {iceberg: {" + example + "}}").allowing("commit-interval", "iceberg");
    Section iceberg =
        lake.get("iceberg").required("iceberg: {" + example + "}").allowing("catalog", "database");
    Section catalog = iceberg.get("catalog").required(example);
    Map<String, String> properties = catalog.properties();
    for (String key : List.of("type", "warehouse")) {
      if (catalog.get(key).isPresent()) {
        properties.keySet().removeIf(key::equalsIgnoreCase);
        properties.put(key, catalog.get(key).rawText().strip());
      }
    }
    if (!properties.containsKey("catalog-impl")) {
      properties.put(
          "type", catalog.get("type").required("type: hadoop").value(ConfigReader::catalogType));
    }
    if ("hadoop".equals(properties.get("type"))) {
      catalog.get("warehouse").required("warehouse: ./warehouse").value(ConfigReader::notOnS3);
    }
    // A REST catalog's warehouse is a name on its server, not a path.
    if (!"rest".equals(properties.get("type"))) {
      properties.computeIfPresent(
          "warehouse",
          (key, place) ->
              URI_SCHEME.matcher(place).matches() ? place : "file:" + substitution.path(place));
    }
    return new LakeConfig(
        lake.get("commit-interval").value(ConfigReader::commitInterval, Duration.ofSeconds(10)),
        new Settings(properties),
        iceberg.get("database").value(Function.identity(), "{db}"));
  }

  private static List<Config.TableRule> tables(Section tables) {
    return tables.entries().entrySet().stream()
        .map(
            entry ->
                new Config.TableRule(
                    entry.getValue().checked(TableGlob::parse, entry.getKey()),
                    options(entry.getValue())))
        .toList();
  }

  private static TableOptions options(Section table) {
    // A table's settings for a target that the pipeline lacks have no effect.
    table.allowing("mode", "name", "key", "columns", "iceberg", "hive");
    table.get("hive").allowing("partition-by", "partition-commit");
    Section mode = table.get("mode");
    if (mode.isPresent() && !mode.rawText().equalsIgnoreCase("mirror")) {
      throw mode.error("the only mode is `mirror`.");
    }
    Section columns = table.get("columns").allowing("zero-dates-as-text");
    Section iceberg = table.get("iceberg").allowing("partition-by", "properties");
    return new TableOptions(
        table.get("name").isPresent() ? table.get("name").value(Function.identity()) : null,
        table.get("key").list(Function.identity()),
        columns.get("zero-dates-as-text").list(Function.identity()),
        iceberg.get("partition-by").list(PartitionField::parse),
        iceberg.get("properties").properties());
  }

  private static String name(String text) {
    return matching(NAME, text, "a pipeline name. Use up to 64 letters, digits, - and _.");
  }

  private static String host(String text) {
    if (!HOST.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "write only the host's name or address here. The port has its own key, `port`.");
    }
    return text;
  }

  private static String broker(String text) {
    return matching(
        BROKER, text, "a broker's address. Write host:port, with commas between several.");
  }

  private static String matching(Pattern form, String text, String expectation) {
    if (!form.matcher(text).matches()) {
      throw new IllegalArgumentException("'" + text + "' is not " + expectation);
    }
    return text;
  }

  private static String catalogType(String text) {
    List<String> types = List.of("hadoop", "hive", "rest", "jdbc", "glue", "nessie", "bigquery");
    String type = text.toLowerCase(Locale.ROOT);
    if (!types.contains(type)) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a catalog type. " + Spelling.advice(type, types));
    }
    return type;
  }

  private static String notOnS3(String warehouse) {
    if (warehouse.toLowerCase(Locale.ROOT).matches("s3[an]?:.*")) {
      throw new IllegalArgumentException(
          "a hadoop catalog can lose commits on S3, which has no atomic rename. Use a local or HDFS"
              + " warehouse, or another catalog type.");
    }
    return warehouse;
  }

  private static Duration commitInterval(String text) {
    Duration interval = Durations.parse(text);
    if (interval.toMillis() < 100) {
      throw new IllegalArgumentException("'" + text + "' is too short. Use 100ms or more.");
    }
    return interval;
  }

  private static boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw new IllegalArgumentException("'" + text + "' is not true or false.");
    };
  }

  private static Function<String, Integer> upTo(int most) {
    return text -> (int) number(text, most);
  }

  private static long number(String text, long most) {
    String digits = text.replace("_", "");
    long number = digits.matches("\\d{1,18}") ? Long.parseLong(digits) : 0;
    if (number < 1 || number > most) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a whole number from 1 to " + most + ", in digits only.");
    }
    return number;
  }
}
