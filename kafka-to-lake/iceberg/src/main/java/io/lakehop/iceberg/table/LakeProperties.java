package io.lakehop.iceberg.table;

/** The table properties that say how Lakehop has built a table. */
public final class LakeProperties {
  /** Changes whenever files derived from the table's rows, such as Hive's, become invalid. */
  public static final String BUILD = "lakehop.build";

  /** How many rows an append-only table had when it was adopted. No Kafka record has them. */
  public static final String ADOPTED_ROWS = "lakehop.adopted-rows";

  /** Files up to this sequence number may hold the values of a column that was dropped. */
  public static final String DROPPED_SEQUENCE = "lakehop.dropped-sequence-number";

  public static final String MODE = "lakehop.mode";

  /** Set once a stream's mirror has a value that the last record of its row lacks. */
  public static final String HAS_UNSENT_VALUES = "lakehop.has-unsent-values";

  /**
   * Set once such a table's topic is found to be compacted, or one of a pattern's or a merged
   * table's topics to be gone.
   */
  public static final String MAY_OUTLAST_TOPIC = "lakehop.may-outlast-topic";

  public static final String PARTITION_BY = "lakehop.partition-by";

  private LakeProperties() {}
}
