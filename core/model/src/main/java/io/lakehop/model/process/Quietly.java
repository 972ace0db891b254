package io.lakehop.model.process;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes what can do no harm by failing to close. */
public final class Quietly {
  private static final Logger LOG = LoggerFactory.getLogger(Quietly.class);

  private Quietly() {}

  /** Closes each in turn, and skips a null. */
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
