package io.lakehop.model.config;

import io.lakehop.model.text.Spelling;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The {@code lake.iceberg} section.
 *
 * @param catalog Iceberg's own catalog properties
 * @param database the lake database of a table, in which {@code {db}} stands for MySQL's
 */
public record IcebergConfig(Settings catalog, String database) implements Serializable {
  static final String EXAMPLE_CATALOG = "catalog: {type: hadoop, warehouse: ./warehouse}";

  /** The catalog's type, or an empty string if {@code catalog-impl} names its class. */
  public String type() {
    return catalog.reveal().getOrDefault("type", "");
  }

  static IcebergConfig read(Section iceberg) {
    Section catalog =
        iceberg.allowing("catalog", "database").get("catalog").required(EXAMPLE_CATALOG);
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
          "type", catalog.get("type").required("type: hadoop").value(IcebergConfig::catalogType));
    }
    Section uri = catalog.get("uri");
    switch (properties.getOrDefault("type", "")) {
      case "hadoop" ->
          catalog.get("warehouse").required("warehouse: ./warehouse").value(IcebergConfig::notOnS3);
      case "hive" ->
          Optional.ofNullable(uri.list(HiveConfig::metastoreUri))
              .ifPresent(uris -> properties.put("uri", String.join(",", uris)));
      case "rest", "nessie" ->
          uri.required("uri: http://127.0.0.1:8181").value(IcebergConfig::httpUri);
      case "jdbc" -> {
        uri.required("uri: jdbc:postgresql://127.0.0.1/catalog").value(IcebergConfig::jdbcUri);
        catalog.get("warehouse").required("warehouse: ./warehouse");
      }
      default -> uri.valueOrNull(text -> text.startsWith("jdbc:") ? jdbcUri(text) : text);
    }
    // A REST catalog's warehouse is a name on its server, not a path.
    if (!"rest".equals(properties.get("type"))) {
      properties.computeIfPresent("warehouse", (key, place) -> catalog.location(place));
    }
    return new IcebergConfig(
        new Settings(properties), iceberg.get("database").value(Function.identity(), "{db}"));
  }

  /** Refuses misspelled keys, which Iceberg would ignore and so put the tables elsewhere. */
  private static void refuseNearMisses(Section catalog) {
    boolean jdbc = catalog.get("type").rawText().strip().equalsIgnoreCase("jdbc");
    for (Map.Entry<String, Section> entry : catalog.entries().entrySet()) {
      String key = Section.normal(entry.getKey());
      String meant =
          switch (key) {
            case "url", "uris" -> "uri";
            case "user", "username" -> jdbc ? "jdbc.user" : key;
            case "password" -> jdbc ? "jdbc.password" : key;
            default -> Spelling.isNear(key, "warehouse") ? "warehouse" : key;
          };
      if (!meant.equals(key)) {
        throw entry.getValue().error("Iceberg would ignore this key. Did you mean " + meant + "?");
      }
    }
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
}
