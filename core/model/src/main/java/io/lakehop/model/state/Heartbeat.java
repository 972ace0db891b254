package io.lakehop.model.state;

import io.lakehop.model.error.Problem;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Says that a hop is up. It is sent even during a long transaction or a slow commit.
 *
 * @param submittedAt tells copies of hop 1 apart, in epoch milliseconds; 0 for hop 2
 * @param run when the job was submitted, for either hop; 0 if an older release wrote the record
 * @param problem what the hop is waiting for, if it has waited too long
 * @param paceMillis hop 2's commit interval
 */
public record Heartbeat(
    Hop hop, long submittedAt, long run, @Nullable Problem problem, @Nullable Long paceMillis)
    implements ControlRecord {
  /** The two jobs. */
  public enum Hop {
    CDC_TO_KAFKA,
    KAFKA_TO_LAKE;

    public String command() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }
}
