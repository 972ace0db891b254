package io.lakehop.model.config;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code lake} section. It has either target or both.
 *
 * @param s3 under the names of Iceberg's S3 properties
 * @param jars the absolute paths of users' jars, which hop 2 needs on its class path
 */
public record LakeConfig(
    Duration commitInterval,
    @Nullable IcebergConfig iceberg,
    @Nullable HiveConfig hive,
    UpkeepOptions upkeep,
    @Nullable Settings s3,
    HadoopConfig hadoop,
    List<String> jars)
    implements Serializable {

  public IcebergConfig requireIceberg() {
    return requireNonNull(iceberg, "there is no lake.iceberg");
  }

  public HiveConfig requireHive() {
    return requireNonNull(hive, "there is no lake.hive");
  }

  public List<Store> stores() {
    return Stream.of(Store.values())
        .filter(store -> (store == Store.HIVE ? hive : iceberg) != null)
        .toList();
  }

  /** The shorter of the two commit intervals. */
  public Duration pace() {
    return hive == null || commitInterval.compareTo(hive.commitInterval()) < 0
        ? commitInterval
        : hive.commitInterval();
  }
}
