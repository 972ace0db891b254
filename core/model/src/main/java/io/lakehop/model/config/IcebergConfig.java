package io.lakehop.model.config;

import java.io.Serializable;

/**
 * The {@code lake.iceberg} section.
 *
 * @param catalog Iceberg's own catalog properties
 * @param database the lake database of a table, in which {@code {db}} stands for MySQL's
 */
public record IcebergConfig(Settings catalog, String database) implements Serializable {
  /** Empty for a catalog that is named by its class. */
  public String type() {
    return catalog.reveal().getOrDefault("type", "");
  }
}
