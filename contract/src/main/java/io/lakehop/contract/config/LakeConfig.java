package io.lakehop.contract.config;

import java.io.Serializable;
import java.time.Duration;

/**
 * The {@code lake} section.
 *
 * @param catalog Iceberg's own catalog properties
 * @param database the lake database of a table, in which {@code {db}} stands for MySQL's
 */
public record LakeConfig(Duration commitInterval, Settings catalog, String database)
    implements Serializable {}
