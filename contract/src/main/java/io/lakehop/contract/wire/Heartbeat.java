package io.lakehop.contract.wire;

import java.util.Locale;

/**
 * Says that a hop is up. It comes also while the hop is in a long transaction or a slow commit.
 *
 * @param submittedAt tells copies of hop 1 apart, in epoch milliseconds; 0 for hop 2
 */
public record Heartbeat(Hop hop, long submittedAt) implements ControlRecord {

  /** The two jobs. */
  public enum Hop {
    CDC_TO_KAFKA,
    KAFKA_TO_LAKE;

    public String command() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }
}
