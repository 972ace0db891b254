package io.lakehop.model.merge;

import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import java.util.List;
import java.util.Optional;

/**
 * A MySQL table that the config merges, as hop 1 has sent it.
 *
 * @param versions oldest first, up to the feed's
 */
public record ShardSource(
    TableName table, Feed feed, List<TableSchema> versions, boolean isRetired) {

  /** A table as it would be if hop 1 sent it now. */
  public static ShardSource unsent(TableSchema schema, Mode mode) {
    Feed feed =
        new Feed(
            "",
            "",
            "",
            mode,
            schema.version(),
            List.of(0L),
            List.of(0L),
            false,
            true,
            null,
            0,
            null);
    return new ShardSource(schema.table(), feed, List.of(schema), false);
  }

  TableSchema schema() {
    return versions.get(versions.size() - 1);
  }

  Optional<TableSchema> version(int number) {
    return versions.stream().filter(each -> each.version() == number).findFirst();
  }
}
