package io.lakehop.flink;

import io.lakehop.model.error.LakehopException;
import org.apache.flink.FlinkVersion;

/**
 * The hops run on Flink 1.20 and 2.x. SQL needs 1.20, because it depends on that planner and on
 * connectors that are built for it.
 */
public final class SqlSupport {
  private SqlSupport() {}

  /**
   * Throws on any other Flink. Call it before any class that uses Flink SQL is loaded.
   *
   * @param what the start of a sentence, such as "Derived tables need"
   * @param command the {@code lakehop} command that does the same on its own Flink
   */
  public static void require(String what, String command) {
    if (FlinkVersion.current() != FlinkVersion.v1_20) {
      throw LakehopException.setup(
          "%s Flink 1.20, and this is Flink %s. Run `lakehop %s`, which brings its own Flink, or use a 1.20 cluster."
              .formatted(what, FlinkVersion.current(), command));
    }
  }
}
