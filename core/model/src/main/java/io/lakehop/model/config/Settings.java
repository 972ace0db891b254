package io.lakehop.model.config;

import java.io.Serializable;
import java.util.Map;

/** Properties for a library. Any of them may be a secret, so only their names are ever printed. */
public record Settings(Map<String, String> reveal) implements Serializable {

  public Settings {
    reveal = Map.copyOf(reveal);
  }

  @Override
  public String toString() {
    return reveal.keySet().toString();
  }
}
