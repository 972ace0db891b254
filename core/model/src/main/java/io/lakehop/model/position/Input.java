package io.lakehop.model.position;

import io.lakehop.model.schema.Mode;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a lake table's rows are made from: a topic's {@link Feed}, or a query.
 *
 * <p>A position in an input is a list of offsets. A table stores the position that it has reached,
 * and a position means something only within one generation.
 */
public interface Input extends Serializable {
  /** Changes when the table must be built again from the start. */
  String generation();

  Mode mode();

  /** The latest version of the input's schema. */
  int schemaVersion();

  /** The position at which this generation begins. */
  List<Long> firstOffsets();

  /** Where to go on reading, for a table that has stored this position. */
  default List<Long> resumedAt(List<Long> stored) {
    return stored;
  }

  /** The input's name in messages. */
  String inputName();

  /** Tells this input from a later one of the same name. Each commit's summary stores it. */
  String inputId();

  /** The latest backfill in this generation, if there was one. */
  @Nullable Backfill backfill();

  /**
   * A snapshot that fills existing rows' values in columns that were added in MySQL.
   *
   * @param from the last schema version whose columns all had their values before the backfill
   * @param to the schema version that made the backfill necessary
   * @param done whether all of the backfill's records lie below the end offsets
   */
  record Backfill(int from, int to, boolean done) implements Serializable {}
}
