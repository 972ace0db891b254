package io.lakehop.spark;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Gives each request an active Spark session that has no table metadata cached. */
final class Sessions {
  private final SparkSession iceberg;
  private final Map<Map<String, String>, String> catalogs = new HashMap<>();
  private final Map<String, SparkSession> metastores = new HashMap<>();

  Sessions(SparkSession iceberg) {
    this.iceberg = iceberg;
  }

  /** Takes Iceberg's own catalog properties. */
  SparkSession iceberg(Map<String, String> properties) {
    SparkSession.setActiveSession(iceberg);
    String catalog = catalogs.computeIfAbsent(properties, none -> "lake" + catalogs.size());
    String prefix = "spark.sql.catalog." + catalog;
    iceberg.conf().set(prefix, "org.apache.iceberg.spark.SparkCatalog");
    iceberg.conf().set(prefix + ".cache-enabled", false);
    properties.forEach((key, value) -> iceberg.conf().set(prefix + "." + key, value));
    iceberg.catalog().setCurrentCatalog(catalog);
    return iceberg;
  }

  /** A new session each time, since a session caches relations with their file listings. */
  SparkSession hive(String uri) {
    SparkSession session = metastores.computeIfAbsent(uri, Sessions::connect).newSession();
    SparkSession.setActiveSession(session);
    return session;
  }

  /** Clears the sessions first, so that the builder makes one with its own Hive catalog. */
  private static SparkSession connect(String uri) {
    SparkSession.clearActiveSession();
    SparkSession.clearDefaultSession();
    return SparkSession.builder()
        .enableHiveSupport()
        .config("hive.metastore.uris", uri)
        .config("hive.exec.scratchdir", Path.of("hive-scratch").toAbsolutePath().toString())
        .getOrCreate();
  }
}
