package io.lakehop.model.state;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.schema.Comments;
import io.lakehop.model.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What hop 1 must know about a table, beyond its schema, to tell what a DDL statement does to its
 * rows. It is as of hop 1's resume point. A field missing from an older record gets the value that
 * assumes the worst.
 *
 * @param defaultCharset the character set of a text column that names none
 * @param keyIndex the index that makes the key unique; empty if the key is the config's, or none
 * @param recomputed the stored generated columns that a copy of the table may give other values
 * @param engine in lower case; empty if it is not known
 * @param rebuildsInPlace whether adding or dropping a column is known not to copy the table
 * @param keyIsUnique whether an index is known to keep the key unique, even a configured key
 * @param where the condition that its rows were filtered by
 * @param comments as the server last gave them, which is soon after each ALTER
 */
public record TableTraits(
    TableName table,
    String defaultCharset,
    String keyIndex,
    List<String> notNull,
    List<String> generated,
    List<String> autoIncrement,
    List<String> recomputed,
    String engine,
    boolean rebuildsInPlace,
    boolean keyIsUnique,
    @Nullable String where,
    Comments comments)
    implements ControlRecord {
  public static final String PRIMARY = "PRIMARY";

  public TableTraits {
    recomputed = requireNonNullElse(recomputed, generated);
    engine = requireNonNullElse(engine, "");
    keyIsUnique |= !keyIndex.isEmpty();
    comments = requireNonNullElse(comments, Comments.NONE);
  }

  public TableTraits withWhere(@Nullable String condition) {
    return new TableTraits(
        table,
        defaultCharset,
        keyIndex,
        notNull,
        generated,
        autoIncrement,
        recomputed,
        engine,
        rebuildsInPlace,
        keyIsUnique,
        condition,
        comments);
  }

  /** The same table under a key from the config. */
  public TableTraits withConfiguredKey(boolean isUnique) {
    return new TableTraits(
        table,
        defaultCharset,
        "",
        notNull,
        generated,
        autoIncrement,
        recomputed,
        engine,
        rebuildsInPlace,
        isUnique,
        where,
        comments);
  }
}
