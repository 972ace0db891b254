package io.lakehop.model.config;

import io.lakehop.model.schema.TableName;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Which of a MySQL table's rows are kept, and in which table. A null component is not set.
 *
 * @param mergeInto the one lake table of all shards that name it
 */
public record RowRules(@Nullable TableName mergeInto, @Nullable Where where)
    implements Serializable {
  public static final RowRules NONE = new RowRules(null, null);

  RowRules overriddenBy(RowRules other) {
    return new RowRules(
        other.mergeInto == null ? mergeInto : other.mergeInto,
        other.where == null ? where : other.where);
  }

  static RowRules read(Section table) {
    Section where = table.get("where");
    Section into = table.get("merge-into");
    // An empty variable must not let every row through.
    return new RowRules(
        into.isWritten() ? into.value(TableGlob::parseOne).asMerged() : null,
        where.isWritten() ? where.value(Where::parse) : null);
  }
}
