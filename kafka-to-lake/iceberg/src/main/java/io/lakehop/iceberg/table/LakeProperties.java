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

  public static final String PARTITION_BY = "lakehop.partition-by";

  private LakeProperties() {}
}
