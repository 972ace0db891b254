package io.lakehop.lake.table;

import io.lakehop.flink.Jobs;
import io.lakehop.hive.warehouse.HiveFileFormat;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.LakeFailures;
import io.lakehop.iceberg.storage.HadoopSettings;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.write.DataFileFormat;
import io.lakehop.iceberg.write.IcebergFileFormat;
import io.lakehop.kafka.client.KafkaErrors;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.LakeConfig;
import io.lakehop.model.error.Problem;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;

/** Opens a config's {@link Lake}, plugging the Hive module into the Iceberg module's hooks. */
public final class Lakes {
  private Lakes() {}

  public static Lake open(Config config) {
    return open(config.requireLake(), false);
  }

  /** A lake that creates nothing, not even a JDBC catalog's own tables. */
  public static Lake openReadOnly(Config config) {
    return open(config.requireLake(), true);
  }

  private static Lake open(LakeConfig config, boolean onlyLooks) {
    Configuration hadoop = HadoopSettings.of(config.hadoop(), Jobs::processOptions);
    return new Lake(config, hadoop, hive -> new HiveWarehouse(config, hadoop), onlyLooks);
  }

  public static DataFileFormat format(Lake lake, Destination destination, Table table) {
    return destination.place().isHive()
        ? new HiveFileFormat(HiveWarehouse.of(lake), destination, table)
        : new IcebergFileFormat(table);
  }

  /** Like {@link LakeFailures#problemOf}, for work that also calls Kafka. */
  public static Problem problemOf(Lake lake, SourceTopic source, Exception failure) {
    return KafkaErrors.ofTopic(failure)
        .orElseGet(
            () -> LakeFailures.problemOf(lake, source.table(), source.feed().mode(), failure));
  }
}
