package io.lakehop.model.state;

import io.lakehop.model.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A foreign key that changes its child's rows when a parent row is deleted or updated.
 *
 * @param obstacle why the servers' rules for it are not known exactly, as a clause that can follow
 *     "because"; null if they are
 */
public record ForeignKey(
    String name,
    TableName child,
    TableName parent,
    List<Part> parts,
    Rule onDelete,
    Rule onUpdate,
    @Nullable String obstacle) {
  /** What happens to a child row. */
  public enum Rule {
    NONE,
    CASCADE,
    SET_NULL
  }

  /** When two values of a column are equal. */
  public enum Equality {
    EXACT,
    /** Exact for printable ASCII that does not end in a space, and unknown for other text. */
    TEXT,
    /** Like {@link #TEXT}, whatever the letter case. */
    CASELESS_TEXT
  }

  /**
   * A column of the key. Its parent column's position counts from 0, and is -1 if that is hidden.
   */
  public record Part(String column, String parentColumn, int parentPosition, Equality equality) {}

  public Rule rule(boolean ofDelete) {
    return ofDelete ? onDelete : onUpdate;
  }

  public List<String> columns() {
    return parts.stream().map(Part::column).toList();
  }

  public List<String> parentColumns() {
    return parts.stream().map(Part::parentColumn).toList();
  }
}
