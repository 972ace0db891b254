package io.lakehop.contract.config;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the {@code lake} section. */
final class LakeSection {
  private static final Pattern URI_SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]+:.*");
  private static final Pattern METASTORE =
      Pattern.compile("(?i)(?:thrift://)?([A-Za-z0-9.-]+|\\[[0-9A-F:.]+])(?::(\\d{1,5}))?/?");
  private static final String CATALOG = "catalog: {type: hadoop, warehouse: ./warehouse}";

  private LakeSection() {}

  static LakeConfig read(Section lake, Substitution substitution) {
    lake.required("lake: {iceberg: {" + CATALOG + "}}")
        .allowing("commit-interval", "iceberg", "hive");
    Section iceberg = lake.get("iceberg");
    Section hive = lake.get("hive");
    if (!iceberg.isPresent() && !hive.isPresent()) {
      throw lake.error(
          "name a target: `iceberg: {"
              + CATALOG
              + "}`, `hive: {metastore: thrift://127.0.0.1:9083}`, or both.");
    }
    return new LakeConfig(
        lake.get("commit-interval").value(LakeSection::commitInterval, Duration.ofSeconds(10)),
        iceberg.isPresent() ? iceberg(iceberg, substitution) : null,
        hive.isPresent() ? hive(hive, substitution) : null);
  }

  private static IcebergConfig iceberg(Section iceberg, Substitution substitution) {
    Section catalog = iceberg.allowing("catalog", "database").get("catalog").required(CATALOG);
    Map<String, String> properties = catalog.properties();
    for (String key : List.of("type", "warehouse")) {
      if (catalog.get(key).isPresent()) {
        properties.keySet().removeIf(key::equalsIgnoreCase);
        properties.put(key, catalog.get(key).rawText().strip());
      }
    }
    if (!properties.containsKey("catalog-impl")) {
      properties.put(
          "type", catalog.get("type").required("type: hadoop").value(LakeSection::catalogType));
    }
    if ("hadoop".equals(properties.get("type"))) {
      catalog
          .get("warehouse")
          .required("warehouse: ./warehouse")
          .value(text -> notOnS3(text, "a hadoop catalog", ", or another catalog type"));
    }
    // A REST catalog's warehouse is a name on its server, not a path.
    if (!"rest".equals(properties.get("type"))) {
      properties.computeIfPresent("warehouse", (key, place) -> location(place, substitution));
    }
    return new IcebergConfig(
        new Settings(properties), iceberg.get("database").value(Function.identity(), "{db}"));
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
        "policy-jars",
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
        hive.get("conf-dir").valueOrNull(text -> substitution.path(text).toString()),
        hive.get("warehouse")
            .valueOrNull(text -> location(notOnS3(text, "the Hive target", ""), substitution)),
        hive.get("database").value(Function.identity(), "{db}"),
        hive.get("commit-interval").value(LakeSection::commitInterval, Duration.ofMinutes(5)),
        hive.get("keep-replaced-files").value(Durations::parse, Duration.ofHours(1)),
        hive.get("max-unpartitioned-rows")
            .value(text -> Values.number(text, 1L << 50), 10_000_000L),
        Objects.requireNonNullElse(
            hive.get("policy-jars").list(text -> substitution.path(text).toString()), List.of()),
        TableSection.hive(hive));
  }

  private static String location(String place, Substitution substitution) {
    return URI_SCHEME.matcher(place).matches() ? place : "file:" + substitution.path(place);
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

  private static String notOnS3(String warehouse, String user, String otherWay) {
    if (warehouse.toLowerCase(Locale.ROOT).matches("s3[an]?:.*")) {
      throw new IllegalArgumentException(
          user
              + " can lose commits on S3, which has no atomic rename. Use a local or HDFS warehouse"
              + otherWay
              + ".");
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
}
