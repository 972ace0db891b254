package io.lakehop.cdc.unlogged;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.IndexedKey;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.ForeignKey;
import io.lakehop.mysql.binlog.TableMap;
import io.lakehop.mysql.encode.BinlogEncoder;
import io.lakehop.mysql.encode.ServerText;
import io.lakehop.mysql.mask.HashKey;
import io.lakehop.mysql.schema.FollowedKeys;
import io.lakehop.mysql.schema.TableDefinition;
import io.lakehop.mysql.snapshot.KeySql;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A foreign key whose cascades are worked out, under its tables' present schemas. */
final class FollowedKey {
  private final ForeignKey key;
  private final CapturedTable child;
  private final TableSchema schema;
  private final IndexedKey indexed;
  private final List<Column> columns;
  private final int[] positions;
  private final int @Nullable [] inParent;
  private final int @Nullable [] inParentKey;
  private @Nullable BinlogEncoder encoder;
  private @Nullable TableMap encodedLayout;

  /** The parent is null unless it flows. */
  FollowedKey(ForeignKey key, CapturedTable child, @Nullable CapturedTable parent) {
    this.key = key;
    this.child = child;
    this.schema = requireNonNull(child.schema());
    this.indexed = IndexedKey.of(key, schema);
    this.columns = named(key.columns(), schema);
    this.positions = columns.stream().mapToInt(schema.columns()::indexOf).toArray();
    TableDefinition above = parent == null ? null : parent.history().definition();
    if (above == null || FollowedKeys.obstacleThrough(key, above.schema(), schema).isPresent()) {
      this.inParent = null;
      this.inParentKey = null;
      return;
    }
    List<Column> referred = named(key.parentColumns(), above.schema());
    List<Column> parentKey = above.schema().keyColumns();
    this.inParent = referred.stream().mapToInt(above.schema().columns()::indexOf).toArray();
    this.inParentKey =
        above.hasUniqueKey()
                && Set.copyOf(referred).equals(Set.copyOf(parentKey))
                && KeySql.canLookUp(schema.keyColumns())
            ? referred.stream().mapToInt(parentKey::indexOf).toArray()
            : null;
  }

  private static List<Column> named(List<String> names, TableSchema schema) {
    return names.stream().map(name -> schema.column(name).orElseThrow()).toList();
  }

  ForeignKey key() {
    return key;
  }

  CapturedTable child() {
    return child;
  }

  IndexedKey indexed() {
    return indexed;
  }

  /** The key's value in a child's row. */
  String[] valueIn(String[] row) {
    return pick(row, positions);
  }

  /** A child's row with new cells for the key's columns, where those are not null. */
  String[] changed(String[] row, @Nullable String[] value) {
    String[] after = row.clone();
    for (int i = 0; i < positions.length; i++) {
      after[positions[i]] = requireNonNullElse(value[i], row[positions[i]]);
    }
    return after;
  }

  /** Whether the parent's rows, as they are sent, have the values that the child's refer to. */
  boolean isInParentRows() {
    return inParent != null;
  }

  String[] valueInParent(String[] row) {
    return pick(row, requireNonNull(inParent));
  }

  /** Whether it refers to the parent's key, and MySQL can be asked for each child by its own. */
  boolean canTraceOrphans() {
    return inParentKey != null;
  }

  String[] valueInParentKey(List<String> parentKey) {
    return pick(parentKey.toArray(String[]::new), requireNonNull(inParentKey));
  }

  List<String> parentKeyOf(String[] value) {
    String[] parentKey = new String[value.length];
    for (int i = 0; i < value.length; i++) {
      parentKey[requireNonNull(inParentKey)[i]] = value[i];
    }
    return List.of(parentKey);
  }

  private static String[] pick(String[] cells, int[] positions) {
    String[] picked = new String[positions.length];
    Arrays.setAll(picked, i -> cells[positions[i]]);
    return picked;
  }

  /** Encodes a parent's logged values as the child's columns are sent, masks included. */
  BinlogEncoder encoder(TableMap parent, ServerText server, MySqlConfig config) {
    if (encoder == null || !parent.equals(encodedLayout)) {
      int[] logged = key.parts().stream().mapToInt(ForeignKey.Part::parentPosition).toArray();
      encoder =
          BinlogEncoder.ofColumns(
              parent.table(),
              columns,
              logged,
              parent.columns(),
              server,
              HashKey.of(schema, config));
      encodedLayout = parent;
    }
    return encoder;
  }
}
