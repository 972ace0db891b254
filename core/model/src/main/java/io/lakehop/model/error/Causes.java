package io.lakehop.model.error;

import java.util.Objects;
import java.util.Optional;

/** Looks through the layers that libraries wrap around a failure. */
public final class Causes {
  private Causes() {}

  public static Throwable root(Throwable failure) {
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      root = cause;
    }
    return root;
  }

  /** The first line of the innermost message. */
  public static String summary(Throwable failure) {
    Throwable root = root(failure);
    return Objects.requireNonNullElse(root.getMessage(), "")
        .lines()
        .findFirst()
        .orElse(root.getClass().getSimpleName());
  }

  /** The outermost failure of a type. */
  public static <T> Optional<T> find(Throwable failure, Class<T> type) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (type.isInstance(cause)) {
        return Optional.of(type.cast(cause));
      }
    }
    return Optional.empty();
  }
}
