package io.lakehop.load.run;

import io.lakehop.model.error.LakehopException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * How fast and how long a workload runs. It ends at whichever limit it reaches first.
 *
 * @param changesPerSecond 0 for as many as the server takes
 * @param changes counts rows that were really changed
 */
public record Limits(int changesPerSecond, Optional<Duration> duration, OptionalLong changes) {
  public Limits {
    if (changesPerSecond < 0) {
      throw LakehopException.usage(
          "The rate can't be %d. Give changes per second, or 0 for no limit."
              .formatted(changesPerSecond));
    }
    if (duration.filter(Duration::isNegative).isPresent()) {
      throw LakehopException.usage("The duration can't be negative.");
    }
    if (changes.orElse(0) < 0) {
      throw LakehopException.usage(
          "The number of changes can't be %d. Give 0 or more.".formatted(changes.getAsLong()));
    }
  }

  /** This rate, until the workload is told to stop. */
  public static Limits atRate(int changesPerSecond) {
    return new Limits(changesPerSecond, Optional.empty(), OptionalLong.empty());
  }

  public Limits withDuration(Duration limit) {
    return new Limits(changesPerSecond, Optional.of(limit), changes);
  }

  public Limits withChanges(long limit) {
    return new Limits(changesPerSecond, duration, OptionalLong.of(limit));
  }
}
