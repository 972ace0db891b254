package io.lakehop.iceberg.storage;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.config.LakeConfig;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.jspecify.annotations.Nullable;

/** Merges a target's S3 properties from the catalog, {@code lake.s3} and Hadoop's S3A settings. */
public final class S3Settings {
  private static final Map<String, String> FROM_S3A =
      Map.of(
          "fs.s3a.endpoint", "s3.endpoint",
          "fs.s3a.endpoint.region", "client.region",
          "fs.s3a.access.key", "s3.access-key-id",
          "fs.s3a.secret.key", "s3.secret-access-key",
          "fs.s3a.session.token", "s3.session-token");

  private static final Pattern BUCKET = Pattern.compile("s3[an]?://([^/]+).*");

  private S3Settings() {}

  /** The catalog's properties override {@code lake.s3}, or S3A's settings if that is not set. */
  public static Map<String, String> forIceberg(LakeConfig lake, Configuration hadoop) {
    return gather(
        lake,
        hadoop,
        lake.requireIceberg().catalog().reveal(),
        lake.requireIceberg().catalog().reveal().get(CatalogProperties.WAREHOUSE_LOCATION));
  }

  /** Without {@code lake.s3}, the Hive target takes what the Iceberg catalog has. */
  public static Map<String, String> forHive(LakeConfig lake, Configuration hadoop) {
    return gather(
        lake,
        hadoop,
        lake.s3() == null && lake.iceberg() != null ? lake.iceberg().catalog().reveal() : Map.of(),
        lake.requireHive().warehouse());
  }

  private static Map<String, String> gather(
      LakeConfig lake,
      Configuration base,
      Map<String, String> catalog,
      @Nullable String warehouse) {
    Matcher bucket = BUCKET.matcher(requireNonNullElse(warehouse, ""));
    Configuration hadoop = bucket.matches() ? forBucket(base, bucket.group(1)) : base;
    Map<String, String> properties =
        new HashMap<>(Map.of(S3FileIOProperties.CLIENT_FACTORY, S3Clients.class.getName()));
    properties.putAll(lake.s3() == null ? ofS3a(hadoop) : lake.s3().reveal());
    properties.putAll(catalog);
    boolean isElsewhere = warehouse != null && warehouse.contains(":/") && !bucket.matches();
    if (!isElsewhere && !properties.containsKey(S3FileIOProperties.SSE_TYPE)) {
      properties.putAll(S3aEncryption.of(hadoop, bucket.matches()));
    }
    return properties;
  }

  /** S3A lets any of its settings be given for one bucket. */
  private static Configuration forBucket(Configuration base, String bucket) {
    Configuration own = new Configuration(base);
    base.getPropsWithPrefix("fs.s3a.bucket." + bucket + ".")
        .forEach((key, value) -> own.set("fs.s3a." + key, value));
    return own;
  }

  private static Map<String, String> ofS3a(Configuration hadoop) {
    Map<String, String> properties = new HashMap<>();
    FROM_S3A.forEach(
        (theirs, ours) -> {
          if (!hadoop.getTrimmed(theirs, "").isEmpty()) {
            properties.put(ours, hadoop.getTrimmed(theirs));
          }
        });
    String endpoint = properties.get("s3.endpoint");
    if (endpoint != null) {
      String scheme =
          hadoop.getBoolean("fs.s3a.connection.ssl.enabled", true) ? "https://" : "http://";
      properties.put("s3.endpoint", endpoint.contains("://") ? endpoint : scheme + endpoint);
      if (hadoop.getBoolean("fs.s3a.path.style.access", false)
          || !endpoint.matches(".*//[\\d.:]+/?")) {
        properties.put(
            "s3.path-style-access", hadoop.getTrimmed("fs.s3a.path.style.access", "false"));
      }
    }
    return properties;
  }
}
