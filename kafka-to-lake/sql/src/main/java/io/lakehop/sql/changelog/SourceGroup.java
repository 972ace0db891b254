package io.lakehop.sql.changelog;

import io.lakehop.iceberg.changes.ProjectedScan;
import io.lakehop.model.config.Config;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The changelog sources of one job, which step from common cut to common cut together. Each joins
 * as it is planned, and the group is complete by the time Flink serializes their operators.
 */
public final class SourceGroup implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Purpose purpose;
  private final ArrayList<ProjectedScan> scans = new ArrayList<>();
  private @Nullable Config withKafka;

  /** What the job is for. */
  public enum Purpose {
    /** A statement of {@code lakehop sql}, whose notices go to standard error. */
    QUERY,
    DERIVE,
    /** A derived table whose first step must have all that its sources hold by then. */
    CATCH_UP
  }

  public SourceGroup(Purpose purpose) {
    this.purpose = purpose;
  }

  /** Lets the sources ask the control topic. The config must have its {@code kafka} section. */
  public void useKafka(Config config) {
    withKafka = config;
  }

  /** Adds a source, and returns its index. */
  int add(ProjectedScan scan) {
    scans.add(scan);
    return scans.size() - 1;
  }

  List<ProjectedScan> scans() {
    return scans;
  }

  Purpose purpose() {
    return purpose;
  }

  @Nullable Config withKafka() {
    return withKafka;
  }
}
