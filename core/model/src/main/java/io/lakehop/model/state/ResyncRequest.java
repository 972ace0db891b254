package io.lakehop.model.state;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.lakehop.model.schema.TableName;
import java.util.List;

/**
 * Asks hop 1 for a new snapshot of a table. Hop 1 accepts by storing the id in the table's state.
 *
 * @param rebuild whether to start a new generation, which takes hop 2 past any record that blocks
 *     it
 * @param keys if there are any, only these rows need be read. They are spelled as in the topic
 */
public record ResyncRequest(
    TableName table,
    String id,
    boolean rebuild,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> keys)
    implements ControlRecord {
  public ResyncRequest {
    keys = requireNonNullElse(keys, List.of());
  }

  public ResyncRequest(TableName table, String id, boolean rebuild) {
    this(table, id, rebuild, List.of());
  }
}
