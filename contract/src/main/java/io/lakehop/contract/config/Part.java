package io.lakehop.contract.config;

/** A section of the config that only some commands need. */
public enum Part {
  MYSQL,
  KAFKA,
  LAKE
}
