package io.lakehop.iceberg.table;

/** The table properties that say how Lakehop has built a table. */
public final class LakeProperties {
  /** Changes whenever files that were made from the table's rows are of no more use. */
  public static final String BUILD = "lakehop.build";

  /** How many rows an append-only table had when it was adopted. They come from no record. */
  public static final String ADOPTED_ROWS = "lakehop.adopted-rows";

  /** Files up to this sequence number may hold the values of a column that was dropped. */
  public static final String DROPPED_SEQUENCE = "lakehop.dropped-sequence-number";

  public static final String MODE = "lakehop.mode";

  public static final String PARTITION_BY = "lakehop.partition-by";

  private LakeProperties() {}
}
