package io.lakehop.model.config;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the config file into a {@link Config}, or fails with a message that names the line. */
public final class ConfigReader {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,63}");

  private ConfigReader() {}

  /**
   * Reads the file. Only the given parts are required and checked. A config with a lake and streams
   * needs no {@code mysql} section.
   */
  public static Config read(Path file, ConfigPart... parts) {
    return read(file, System.getenv(), parts);
  }

  public static boolean hasMySql(Path file) {
    return unread(file).get("mysql").isPresent();
  }

  public static boolean hasLake(Path file) {
    return unread(file).get("lake").isPresent();
  }

  public static boolean hasKafka(Path file) {
    return unread(file).get("kafka").isPresent();
  }

  /** Reads the lake's part, and Kafka's too if the file has one. */
  public static Config readWithLake(Path file) {
    return hasKafka(file)
        ? read(file, ConfigPart.LAKE, ConfigPart.KAFKA)
        : read(file, ConfigPart.LAKE);
  }

  private static Section unread(Path file) {
    return new Section(file, new Substitution(file, Map.of()), "", 0, YamlFile.compose(file));
  }

  /** The parts to read: those of both hops, unless the file has only one hop's section. */
  public static ConfigPart[] partsIn(Path file) {
    Section root = unread(file);
    boolean mysql = root.get("mysql").isPresent();
    return mysql == root.get("lake").isPresent()
        ? ConfigPart.values()
        : new ConfigPart[] {mysql ? ConfigPart.MYSQL : ConfigPart.LAKE, ConfigPart.KAFKA};
  }

  static Config read(Path file, Map<String, String> environment, ConfigPart... parts) {
    Substitution substitution =
        new Substitution(requireNonNull(file.toAbsolutePath().getParent()), environment);
    Section root =
        new Section(file, substitution, "", 0, YamlFile.compose(file))
            .allowing(
                "name",
                "state-dir",
                "mysql",
                "kafka",
                "flink",
                "lake",
                "tables",
                "streams",
                "derived");
    List<ConfigPart> wanted = List.of(parts);
    String name = root.get("name").required("name: shop").value(ConfigReader::name);
    LakeConfig lake = wanted.contains(ConfigPart.LAKE) ? LakeConfig.read(root.get("lake")) : null;
    List<Store> stores = lake == null ? List.of(Store.values()) : lake.stores();
    List<StreamConfig> streams = streams(root.get("streams"), stores);
    boolean hasMySql = root.get("mysql").isPresent();
    boolean onlyStreams = lake != null && !streams.isEmpty() && !hasMySql;
    Config config =
        new Config(
            name,
            root.get("state-dir").value(root::resolve, root.resolve("state")).toString(),
            hasMySql,
            wanted.contains(ConfigPart.MYSQL) && !onlyStreams
                ? MySqlConfig.readAll(root.get("mysql"))
                : List.of(),
            wanted.contains(ConfigPart.KAFKA) ? KafkaConfig.read(root.get("kafka")) : null,
            new Settings(root.get("flink").properties()),
            lake,
            tables(root.get("tables"), stores),
            streams,
            DerivedConfig.readAll(root.get("derived"), lake, streams));
    config.checkMerges();
    return config;
  }

  private static List<StreamConfig> streams(Section streams, List<Store> stores) {
    return streams.entries().entrySet().stream()
        .map(entry -> StreamConfig.read(entry.getKey(), entry.getValue(), stores))
        .toList();
  }

  private static List<Config.TableRule> tables(Section tables, List<Store> stores) {
    return tables.entries().entrySet().stream()
        .map(
            entry ->
                new Config.TableRule(
                    entry.getValue().checked(TableGlob::parse, entry.getKey()),
                    TableOptions.read(entry.getValue(), stores)))
        .toList();
  }

  private static String name(String text) {
    return ValueParsers.matching(
        NAME, text, "a pipeline name. Use up to 64 letters, digits, - and _.");
  }
}
