package io.lakehop.model.config;

import io.lakehop.model.schema.TableName;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;

/**
 * An entry under {@code streams}.
 *
 * @param maxRate records per second; 0 for no limit
 * @param idleTimeout after so long without a record, event time follows the clock
 */
public record StreamConfig(
    TableName table,
    String topic,
    Format format,
    List<StreamColumn> columns,
    StartPoint start,
    long maxRate,
    OnError onError,
    Duration idleTimeout,
    TableOptions options)
    implements Serializable {

  /** What the name of its table of dead letters has after that of its own. */
  public static final String DEAD_LETTERS = "_dead_letters";

  public String missingTopic() {
    return "Topic "
        + topic
        + " does not exist. Create it, or mend the stream's `topic`. It is taken up as soon as it is there.";
  }

  public String otherTopic() {
    return "Topic "
        + topic
        + " is not the one that its table was read from: it was created again, or the config changed. Give the stream another `name` in the config, and restart.";
  }

  /** How a record spells its values. The delimiter is for the formats that have one. */
  public record Format(Syntax syntax, char delimiter) implements Serializable {}

  /** The formats. */
  public enum Syntax {
    JSON,
    TSV,
    CSV
  }

  /** What becomes of a record that does not parse. */
  public enum OnError {
    DEAD_LETTER,
    BLOCK
  }
}
