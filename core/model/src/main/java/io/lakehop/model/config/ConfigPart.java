package io.lakehop.model.config;

/** A section of the config that only some commands need. */
public enum ConfigPart {
  MYSQL,
  KAFKA,
  LAKE
}
