package io.lakehop.peer.spark;

import io.lakehop.peer.Task;
import org.apache.spark.sql.SparkSession;

/** Starts Spark within this process. */
final class Sessions {
  private Sessions() {}

  static SparkSession of(Task task) {
    SparkSession.Builder builder =
        SparkSession.builder()
            .master("local[" + task.parallelism() + "]")
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.log.level", "WARN")
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog");
    task.catalog("spark.sql.catalog.lake.").forEach(builder::config);
    return builder.getOrCreate();
  }
}
