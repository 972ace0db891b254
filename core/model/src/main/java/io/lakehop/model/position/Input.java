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

  /** The latest version of its columns. */
  int schemaVersion();

  /** The position at which this generation begins. */
  List<Long> firstOffsets();

  /** What messages call it. */
  String inputName();

  /** Tells it from a later input of the same name. Each commit's summary has it. */
  String inputId();

  /** The latest backfill in this generation, if there was one. */
  @Nullable Backfill backfill();

  /**
   * A read that gives the rows their values in columns that MySQL has added.
   *
   * @param from the last schema version whose columns had their values before it
   * @param to the version that made it necessary
   * @param done whether its records all lie below the end offsets
   */
  record Backfill(int from, int to, boolean done) implements Serializable {}
}
