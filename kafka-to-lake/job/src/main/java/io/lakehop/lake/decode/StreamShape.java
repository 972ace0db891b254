package io.lakehop.lake.decode;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns and the key that a stream's lake table has: those of the config, and those that its
 * records have brought. The table stores it, so no record is read twice to learn it.
 *
 * @param version counts the changes of a mirror's columns; an append-only table stays at 1
 * @param key empty unless the table is a mirror
 */
public record StreamShape(int version, List<StreamColumn> columns, List<String> key)
    implements Serializable {
  /** The table property that holds it. */
  public static final String PROPERTY = "lakehop.stream-columns";

  /** A producer that names its fields after its values would otherwise add columns without end. */
  static final int MOST_LEARNED = 4_096;

  private static final ObjectMapper JSON = new ObjectMapper();

  private record Stored(int version, List<StoredColumn> columns, List<String> key) {}

  /** {@code field} is null for a column that is not simply a field of the value. */
  private record StoredColumn(String name, @Nullable String field, String type) {}

  /** What the config alone says. Its key may name columns that it lacks. */
  public static StreamShape declared(StreamConfig stream) {
    List<String> key =
        stream.landing() == StreamConfig.Landing.MIRROR
            ? requireNonNullElse(stream.options().key(), List.of())
            : List.of();
    return new StreamShape(
        1,
        stream.columns(),
        key.stream()
            .map(
                name ->
                    stream.columns().stream()
                        .map(StreamColumn::name)
                        .filter(name::equalsIgnoreCase)
                        .findFirst()
                        .orElse(name))
            .toList());
  }

  public static StreamShape parse(String text) {
    try {
      Stored stored = JSON.readValue(text, Stored.class);
      return new StreamShape(
          stored.version, stored.columns.stream().map(StreamShape::columnOf).toList(), stored.key);
    } catch (JsonProcessingException | IllegalArgumentException e) {
      throw new TableProblem(
          ProblemCode.UNFIT_LAKE_TABLE,
          "Its table's property %s was changed by hand, or by a later release. Put it back, or upgrade Lakehop."
              .formatted(PROPERTY));
    }
  }

  private static StreamColumn columnOf(StoredColumn stored) {
    StreamColumn.Origin origin =
        stored.field == null
            ? new StreamColumn.Origin(StreamColumn.Part.KEY, List.of())
            : StreamColumn.Origin.ofField(stored.field);
    return new StreamColumn(
        stored.name,
        StreamColumn.parse("", stored.type).type(),
        StreamColumn.Form.USUAL,
        List.of(),
        origin,
        null);
  }

  /** The value of {@link #PROPERTY}. Nested columns are left out, as only the config has those. */
  public String text() {
    List<StoredColumn> flat =
        columns.stream()
            .filter(column -> !column.type().isNested())
            .map(
                column ->
                    new StoredColumn(
                        column.name(), column.field().orElse(null), column.type().toString()))
            .toList();
    return HiveNames.inLatin1(JSON.valueToTree(new Stored(version, flat, key)).toString());
  }

  /** Whether it has all that a table needs. */
  public boolean isWhole(StreamConfig stream) {
    return !columns.isEmpty()
        && (stream.landing() != StreamConfig.Landing.MIRROR
            || (!key.isEmpty()
                && columns.stream().map(StreamColumn::name).toList().containsAll(key)));
  }

  /** The lake table's columns, with those that Lakehop adds. */
  public TableSchema schema(StreamConfig stream) {
    List<Column> all = new ArrayList<>();
    columns.forEach(column -> AddedColumns.add(all, column.name(), column.type()));
    if (stream.landing() == StreamConfig.Landing.MIRROR) {
      return new TableSchema(stream.table(), version, List.copyOf(all), key, 0);
    }
    if (stream.landing() == StreamConfig.Landing.CHANGELOG) {
      AddedColumns.addOfChangelog(all);
    }
    return AddedColumns.withOrigin(stream.table(), version, all, false);
  }

  /** The indexes of the key's columns. */
  public int[] keyPositions() {
    return key.stream()
        .mapToInt(columns.stream().map(StreamColumn::name).toList()::indexOf)
        .toArray();
  }
}
