package io.lakehop.model.config;

import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the config says about a Hive table. Null means that it says nothing.
 *
 * @param policies {@link #METASTORE}, {@link #SUCCESS_FILE} and class names, in order
 */
public record HiveOptions(
    @Nullable List<Level> partitionBy,
    @Nullable ZoneId zone,
    @Nullable Long targetFileBytes,
    @Nullable Trigger trigger,
    @Nullable Duration delay,
    @Nullable List<String> policies,
    @Nullable Show show)
    implements Serializable {
  public static final String METASTORE = "metastore";
  public static final String SUCCESS_FILE = "success-file";
  public static final HiveOptions NONE = new HiveOptions(null, null, null, null, null, null, null);

  /** A partition column, and what it is made from. */
  public record Level(String name, PartitionField field) implements Serializable {
    @Override
    public String toString() {
      return name + ": " + field;
    }
  }

  /** Which clock completes a partition. */
  public enum Trigger {
    PARTITION_TIME,
    PROCESS_TIME
  }

  /** From when the metastore has a partition. */
  public enum Show {
    FIRST_ROWS,
    COMPLETE
  }

  public static HiveOptions partitionedBy(List<Level> levels) {
    return new HiveOptions(levels, null, null, null, null, null, null);
  }

  public HiveOptions overriddenBy(HiveOptions other) {
    return new HiveOptions(
        other.partitionBy == null ? partitionBy : other.partitionBy,
        other.zone == null ? zone : other.zone,
        other.targetFileBytes == null ? targetFileBytes : other.targetFileBytes,
        other.trigger == null ? trigger : other.trigger,
        other.delay == null ? delay : other.delay,
        other.policies == null ? policies : other.policies,
        other.show == null ? show : other.show);
  }
}
