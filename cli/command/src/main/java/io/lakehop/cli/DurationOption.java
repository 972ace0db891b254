package io.lakehop.cli;

import io.lakehop.model.config.Durations;
import io.lakehop.model.error.LakehopException;
import java.time.Duration;

/** Reads an option's value as a duration. */
final class DurationOption {
  private DurationOption() {}

  static Duration parse(String option, String text) {
    try {
      return Durations.parse(text);
    } catch (IllegalArgumentException e) {
      throw LakehopException.usage(option + ": " + e.getMessage());
    }
  }
}
