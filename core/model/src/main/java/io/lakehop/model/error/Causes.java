package io.lakehop.model.error;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Searches the chain of causes that libraries wrap around a failure. */
public final class Causes {
  private Causes() {}

  public static Throwable root(Throwable failure) {
    return chain(failure).reduce(failure, (outer, inner) -> inner);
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
    return chain(failure).filter(type::isInstance).map(type::cast).findFirst();
  }

  public static boolean has(Throwable failure, Class<?> type) {
    return find(failure, type).isPresent();
  }

  private static Stream<Throwable> chain(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
  }
}
