package io.lakehop.lake.storage;

import io.lakehop.contract.config.LakeConfig;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.aws.s3.S3FileIOProperties;

/**
 * Gathers each target's S3 properties, under Iceberg's names, from the three places that users put
 * them.
 */
public final class S3Settings {
  private static final Map<String, String> FROM_S3A =
      Map.of(
          "fs.s3a.endpoint", "s3.endpoint",
          "fs.s3a.endpoint.region", "client.region",
          "fs.s3a.access.key", "s3.access-key-id",
          "fs.s3a.secret.key", "s3.secret-access-key",
          "fs.s3a.session.token", "s3.session-token");

  private S3Settings() {}

  /** The catalog's own properties, over those of {@code lake.s3} or else of Hadoop's S3A. */
  public static Map<String, String> forIceberg(LakeConfig lake, Configuration hadoop) {
    Map<String, String> properties = shared(lake, hadoop);
    properties.putAll(lake.requireIceberg().catalog().reveal());
    return properties;
  }

  /** Without {@code lake.s3}, the Hive target takes what the Iceberg catalog has. */
  public static Map<String, String> forHive(LakeConfig lake, Configuration hadoop) {
    return lake.s3() == null && lake.iceberg() != null
        ? forIceberg(lake, hadoop)
        : shared(lake, hadoop);
  }

  private static Map<String, String> shared(LakeConfig lake, Configuration hadoop) {
    Map<String, String> properties =
        new HashMap<>(Map.of(S3FileIOProperties.CLIENT_FACTORY, S3Clients.class.getName()));
    properties.putAll(lake.s3() == null ? ofS3a(hadoop) : lake.s3().reveal());
    return properties;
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
