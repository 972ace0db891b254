package io.lakehop.model.process;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes resources whose failure to close is harmless. */
public final class Quietly {
  private static final Logger LOG = LoggerFactory.getLogger(Quietly.class);

  private Quietly() {}

  /** Closes each resource in turn, skips nulls, and only logs failures. */
  public static void close(@Nullable AutoCloseable... all) {
    for (AutoCloseable each : all) {
      try {
        if (each != null) {
          each.close();
        }
      } catch (Throwable e) {
        LOG.debug("Could not close {}", each, e);
      }
    }
  }
}
