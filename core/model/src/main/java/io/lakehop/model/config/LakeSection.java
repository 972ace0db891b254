package io.lakehop.model.config;

import io.lakehop.model.text.Spelling;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the {@code lake} section. */
final class LakeSection {
  private static final Pattern URI_SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+)(:.*)");
  private static final Pattern METASTORE =
      Pattern.compile("(?i)(?:thrift://)?([A-Za-z0-9.-]+|\\[[0-9A-F:.]+])(?::(\\d{1,5}))?/?");
  private static final String CATALOG = "catalog: {type: hadoop, warehouse: ./warehouse}";

  private LakeSection() {}

  static LakeConfig read(Section lake, Substitution substitution) {
    lake.required("lake: {iceberg: {" + CATALOG + "}}")
        .allowing(
            "commit-interval",
            "iceberg",
            "hive",
            "upkeep",
            "s3",
            "hadoop-conf-dir",
            "hadoop",
            "jars");
    Section iceberg = lake.get("iceberg");
    Section hive = lake.get("hive");
    if (!iceberg.isPresent() && !hive.isPresent()) {
      throw lake.error(
          "name a target: `iceberg: {"
              + CATALOG
              + "}`, `hive: {metastore: thrift://127.0.0.1:9083}`, or both.");
    }
    LakeConfig config =
        new LakeConfig(
            lake.get("commit-interval").value(LakeSection::commitInterval, Duration.ofSeconds(10)),
            iceberg.isPresent() ? iceberg(iceberg, substitution) : null,
            hive.isPresent() ? hive(hive, substitution) : null,
            TableSection.upkeep(lake.get("upkeep")),
            StorageSection.s3(lake.get("s3")),
            StorageSection.hadoop(lake, substitution),
            StorageSection.jars(lake.get("jars"), substitution));
    config
        .upkeep()
        .conflict(config.commitInterval())
        .ifPresent(
            why -> {
              throw lake.get("upkeep").error(why);
            });
    if (sharesNames(config)) {
      throw hive.get("database")
          .error(
              "the Iceberg catalog is this same metastore, where one name can't be two tables. Give a target its own databases, for example `database: \"{db}_hive\"`.");
    }
    return config;
  }

  private static boolean sharesNames(LakeConfig lake) {
    IcebergConfig iceberg = lake.iceberg();
    HiveConfig hive = lake.hive();
    return iceberg != null
        && hive != null
        && iceberg.type().equals("hive")
        && Objects.equals(iceberg.catalog().reveal().get("uri"), hive.metastore())
        && iceberg.database().equalsIgnoreCase(hive.database());
  }

  private static IcebergConfig iceberg(Section iceberg, Substitution substitution) {
    Section catalog = iceberg.allowing("catalog", "database").get("catalog").required(CATALOG);
    refuseNearMisses(catalog);
    Map<String, String> properties = catalog.properties();
    for (String key : List.of("type", "warehouse", "uri", "name")) {
      if (catalog.get(key).isPresent()) {
        properties.keySet().removeIf(key::equalsIgnoreCase);
        properties.put(key, catalog.get(key).rawText().strip());
      }
    }
    if (!properties.containsKey("catalog-impl")) {
      properties.put(
          "type", catalog.get("type").required("type: hadoop").value(LakeSection::catalogType));
    }
    Section uri = catalog.get("uri");
    switch (properties.getOrDefault("type", "")) {
      case "hadoop" ->
          catalog.get("warehouse").required("warehouse: ./warehouse").value(LakeSection::notOnS3);
      case "hive" ->
          Optional.ofNullable(uri.list(LakeSection::metastore))
              .ifPresent(uris -> properties.put("uri", String.join(",", uris)));
      case "rest", "nessie" ->
          uri.required("uri: http://127.0.0.1:8181").value(LakeSection::httpUri);
      case "jdbc" -> {
        uri.required("uri: jdbc:postgresql://127.0.0.1/catalog").value(LakeSection::jdbcUri);
        catalog.get("warehouse").required("warehouse: ./warehouse");
      }
      default -> uri.valueOrNull(text -> text.startsWith("jdbc:") ? jdbcUri(text) : text);
    }
    // A REST catalog's warehouse is a name on its server, not a path.
    if (!"rest".equals(properties.get("type"))) {
      properties.computeIfPresent("warehouse", (key, place) -> location(place, substitution));
    }
    return new IcebergConfig(
        new Settings(properties), iceberg.get("database").value(Function.identity(), "{db}"));
  }

  /** Iceberg ignores a key that it does not know, and would put the tables somewhere else. */
  private static void refuseNearMisses(Section catalog) {
    boolean jdbc = catalog.get("type").rawText().strip().equalsIgnoreCase("jdbc");
    catalog
        .entries()
        .forEach(
            (typed, value) -> {
              String key = Section.normal(typed);
              String meant =
                  switch (key) {
                    case "url", "uris" -> "uri";
                    case "user", "username" -> jdbc ? "jdbc.user" : key;
                    case "password" -> jdbc ? "jdbc.password" : key;
                    default -> Spelling.isNear(key, "warehouse") ? "warehouse" : key;
                  };
              if (!meant.equals(key)) {
                throw value.error("Iceberg would ignore this key. Did you mean " + meant + "?");
              }
            });
  }

  private static HiveConfig hive(Section hive, Substitution substitution) {
    hive.allowing(
        "metastore",
        "conf-dir",
        "warehouse",
        "database",
        "commit-interval",
        "zone",
        "target-file-size",
        "partition-commit",
        "keep-replaced-files",
        "max-unpartitioned-rows");
    List<String> uris =
        Objects.requireNonNullElse(hive.get("metastore").list(LakeSection::metastore), List.of());
    if (uris.isEmpty() && !hive.get("conf-dir").isPresent()) {
      throw hive.error(
          "name the metastore, with `metastore: thrift://127.0.0.1:9083`, or with `conf-dir`, the folder of hive-site.xml.");
    }
    return new HiveConfig(
        uris.isEmpty() ? null : String.join(",", uris),
        hive.get("warehouse").valueOrNull(text -> location(text, substitution)),
        hive.get("database").value(Function.identity(), "{db}"),
        hive.get("commit-interval").value(LakeSection::commitInterval, Duration.ofMinutes(5)),
        hive.get("keep-replaced-files").value(Durations::parse, Duration.ofHours(1)),
        hive.get("max-unpartitioned-rows")
            .value(text -> ValueParsers.number(text, 1L << 50), 10_000_000L),
        TableSection.hive(hive));
  }

  private static String location(String place, Substitution substitution) {
    Matcher uri = URI_SCHEME.matcher(place);
    return uri.matches()
        ? uri.group(1).toLowerCase(Locale.ROOT) + uri.group(2)
        : "file:" + substitution.path(place);
  }

  private static String metastore(String text) {
    Matcher uri = METASTORE.matcher(text);
    int port =
        !uri.matches() ? 0 : Integer.parseInt(Objects.requireNonNullElse(uri.group(2), "9083"));
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException(
          "this is not a metastore's address. Write thrift://host:port, with commas between several.");
    }
    return "thrift://" + uri.group(1) + ":" + port;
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
          "a hadoop catalog can lose commits on S3, which has no atomic rename. Use a local or HDFS warehouse, or a catalog of type hive, rest or jdbc.");
    }
    return warehouse;
  }

  /** Libraries print a catalog's URI, so it must hold no secret. */
  private static String httpUri(String text) {
    if (!ValueParsers.isHttpAddress(text)) {
      throw new IllegalArgumentException(
          "write the catalog's address as http://host:port or https://host/path, with no login in it. That goes into `credential` or `token`.");
    }
    return text;
  }

  private static String jdbcUri(String text) {
    if (!text.startsWith("jdbc:")
        || text.matches(
            "(?is).*(password|pwd)\\d?\\s*=.*|.*//[^/?]*:[^/?]*@.*|.*:[^/:@]+/[^/@]+@.*")) {
      throw new IllegalArgumentException(
          "write a JDBC URL with no password in it, since drivers print it. The login goes into `jdbc.user` and `jdbc.password`.");
    }
    return text;
  }

  private static Duration commitInterval(String text) {
    Duration interval = Durations.parse(text);
    if (interval.toMillis() < 100) {
      throw new IllegalArgumentException("'" + text + "' is too short. Use 100ms or more.");
    }
    return interval;
  }
}
