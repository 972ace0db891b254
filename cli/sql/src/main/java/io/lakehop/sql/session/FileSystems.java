package io.lakehop.sql.session;

import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.storage.HadoopSettings;
import io.lakehop.model.config.Config;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.fs.FileSystem;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Lets Flink's connectors reach files with the config's Hadoop and S3 settings. */
final class FileSystems {
  private FileSystems() {}

  /** Sets the file systems of the whole process, and gives the settings. */
  static Configuration shareWithFlink(Config config, @Nullable Lake lake) {
    if (lake == null) {
      return new Configuration();
    }
    Configuration hadoop =
        new Configuration(
            config.requireLake().hive() == null
                ? HadoopSettings.of(config.requireLake().hadoop(), Map::of)
                : HiveWarehouse.of(lake).hadoop());
    // Lakehop's own file system for a local disk lacks what Hive's readers need.
    hadoop.unset("fs.file.impl");
    Map<String, String> options = new HashMap<>();
    hadoop.forEach(setting -> options.put("flink.hadoop." + setting.getKey(), setting.getValue()));
    // For these schemes Flink would insist on a plugin of its own.
    options.put(
        CoreOptions.ALLOWED_FALLBACK_FILESYSTEMS.key(), "s3;s3a;s3n;gs;oss;abfs;abfss;wasb;wasbs");
    FileSystem.initialize(org.apache.flink.configuration.Configuration.fromMap(options), null);
    return hadoop;
  }
}
