package io.lakehop.lake.decode;

import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;

/** Decodes a mirror's records of any schema version into rows of the latest version. */
public final class MirrorDecoder {
  private final List<TableSchema> earlier;
  private final TableSchema latest;
  private final int[] positions;
  private final Reading present;
  private final Map<Integer, Reading> readings = new HashMap<>();

  /** One version's parser, and the row positions that it has no value or a narrower type for. */
  public static final class Reading {
    private final RowParser parser;
    private final int[] absent;
    private final int[] widened;

    private Reading(RowParser parser, int[] absent, int[] widened) {
      this.parser = parser;
      this.absent = absent;
      this.widened = widened;
    }

    public void decode(byte[] json, int from, int to, StructLike row) throws IOException {
      parser.parse(json, from, to, row);
      for (int position : absent) {
        row.set(position, null);
      }
      for (int position : widened) {
        TableLayout.widen(row, position);
      }
    }
  }

  public MirrorDecoder(List<TableSchema> earlier, TableSchema latest, Schema table) {
    this.earlier = earlier;
    this.latest = latest;
    this.positions = TableLayout.positionsOf(table, latest, latest.columns());
    this.present = reading(latest);
  }

  public boolean knows(int version) {
    return version >= 1 && version <= latest.version();
  }

  /** Fills a row from a record whose version this decoder {@link #knows}. */
  public void decode(int version, byte[] json, int from, int to, StructLike row)
      throws IOException {
    Reading reading =
        version == latest.version() ? present : readings.computeIfAbsent(version, this::reading);
    reading.decode(json, from, to, row);
  }

  private Reading reading(int number) {
    return reading(
        earlier.stream().filter(each -> each.version() == number).findFirst().orElseThrow());
  }

  /** How to read records of any columns, which are matched with the latest by their ids. */
  public Reading reading(TableSchema version) {
    List<Column> sent = version.sent().columns();
    int[] targets = sent.stream().mapToInt(this::positionOf).toArray();
    return new Reading(
        new RowParser(sent, targets),
        positionsWhere(now -> version.column(now.id()).filter(old -> !old.isAdded()).isEmpty()),
        positionsWhere(
            now -> version.column(now.id()).orElse(now).type().kind() != now.type().kind()));
  }

  private int positionOf(Column old) {
    return latest
        .column(old.id())
        .map(now -> positions[latest.columns().indexOf(now)])
        .orElse(RowParser.NOWHERE);
  }

  private int[] positionsWhere(Predicate<Column> wanted) {
    return IntStream.range(0, positions.length)
        .filter(i -> wanted.test(latest.columns().get(i)))
        .map(i -> positions[i])
        .toArray();
  }
}
