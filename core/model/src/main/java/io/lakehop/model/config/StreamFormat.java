package io.lakehop.model.config;

/** The values of a stream's {@code format}. */
public enum StreamFormat {
  JSON,
  TSV,
  CSV,
  AVRO,
  CONNECT_JSON,
  DEBEZIUM_JSON,
  DEBEZIUM_AVRO,
  CANAL_JSON,
  MAXWELL_JSON;

  /** As the config spells it. */
  public String key() {
    return Section.normal(name());
  }

  public boolean isDelimited() {
    return this == TSV || this == CSV;
  }

  public boolean isAvro() {
    return this == AVRO || this == DEBEZIUM_AVRO;
  }

  public boolean isDebezium() {
    return this == DEBEZIUM_JSON || this == DEBEZIUM_AVRO;
  }

  /** Whether a record is an envelope that tells of changes, and may name their table. */
  public boolean isCdc() {
    return isDebezium() || this == CANAL_JSON || this == MAXWELL_JSON;
  }
}
