package io.lakehop.model.config;

import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The {@code lake.hive} section.
 *
 * @param metastore Thrift URIs, with commas between; null for those in {@code conf-dir}
 * @param warehouse null for each database's own location
 * @param keepReplaced how long replaced files stay for the queries that are reading them
 * @param defaults what holds for a table that does not say otherwise
 */
public record HiveConfig(
    @Nullable String metastore,
    @Nullable String warehouse,
    String database,
    Duration commitInterval,
    Duration keepReplaced,
    long maxUnpartitionedRows,
    HiveOptions defaults)
    implements Serializable {}
