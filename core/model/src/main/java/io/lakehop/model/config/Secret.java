package io.lakehop.model.config;

import java.io.Serializable;

/** Text that must reach no log or message. Only {@link #reveal} gives it out. */
public record Secret(String reveal) implements Serializable {
  @Override
  public String toString() {
    return "(secret)";
  }
}
