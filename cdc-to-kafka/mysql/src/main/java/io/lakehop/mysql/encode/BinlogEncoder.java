package io.lakehop.mysql.encode;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.mysql.binlog.ByteReader;
import io.lakehop.mysql.binlog.ColumnLayout;
import io.lakehop.mysql.binlog.ColumnLayout.Storage;
import io.lakehop.mysql.binlog.RowImage;
import io.lakehop.mysql.mask.HashKey;
import io.lakehop.mysql.schema.MySqlType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes binlog row images as JSON, to the same bytes as {@link SnapshotEncoder}. An instance
 * serves one schema, one column layout and one thread.
 */
public final class BinlogEncoder {
  private final RowWriter writer;
  private final CellWriter[] cells;
  private final int[] keyPositions;
  private final int[] sources;
  private final boolean[] nulled;
  private final int width;

  /** Writes a stored value as JSON. */
  interface CellWriter {
    void write(byte[] event, int from, int length, JsonBuffer out);
  }

  /**
   * Compiles an encoder.
   *
   * @throws StaleSchema if the binlog's columns are not the schema's
   */
  public BinlogEncoder(
      TableSchema schema,
      List<ColumnLayout> layout,
      int maxRowBytes,
      ServerText server,
      @Nullable HashKey hashKey) {
    this(schema, sourcesOf(schema, layout), layout, maxRowBytes, server, hashKey);
  }

  /**
   * Compiles an encoder for {@link #cells} of some columns, at these positions of the layout.
   *
   * @throws StaleSchema if the layout has no such columns there
   */
  public static BinlogEncoder ofColumns(
      TableName table,
      List<Column> columns,
      int[] positions,
      List<ColumnLayout> layout,
      ServerText server,
      @Nullable HashKey hashKey) {
    return new BinlogEncoder(
        new TableSchema(table, 1, columns, List.of(), 0),
        positions,
        layout,
        Integer.MAX_VALUE,
        server,
        hashKey);
  }

  private static int[] sourcesOf(TableSchema schema, List<ColumnLayout> layout) {
    List<String> names = schema.sourceNames();
    if (layout.size() != names.size() + schema.hiddenColumns()) {
      throw new StaleSchema("it has " + layout.size() + " columns, not " + names.size());
    }
    for (TableSchema.Excluded column : schema.excluded()) {
      if (layout.get(column.position()).storage() == Storage.UNKNOWN) {
        throw new StaleSchema("column " + column.name() + " is stored in an unknown way");
      }
    }
    return schema.columns().stream().map(Column::name).mapToInt(names::indexOf).toArray();
  }

  private BinlogEncoder(
      TableSchema schema,
      int[] sources,
      List<ColumnLayout> layout,
      int maxRowBytes,
      ServerText server,
      @Nullable HashKey hashKey) {
    List<Column> columns = schema.columns();
    this.width = columns.size() + schema.excluded().size();
    this.sources = sources;
    this.nulled = new boolean[columns.size()];
    this.writer = new RowWriter(schema, maxRowBytes, hashKey);
    this.keyPositions = schema.keyPositions();
    this.cells = new CellWriter[columns.size()];
    for (int i = 0; i < cells.length; i++) {
      Column column = columns.get(i);
      if (sources[i] >= layout.size() || !fits(MySqlType.of(column), layout.get(sources[i]))) {
        throw new StaleSchema(
            "column " + column.name() + " is not stored as a " + column.mysqlType());
      }
      cells[i] = compile(schema.table(), column, layout.get(sources[i]), server);
      nulled[i] = column.mask() == Mask.NULL;
    }
  }

  /** How many columns an image must have, including the excluded ones. */
  public int width() {
    return width;
  }

  /** Encodes an image that holds no JSON differences. */
  public EncodedRow row(RowImage image) {
    return row(image, image);
  }

  /** Encodes the after image, whose JSON values may be differences from the before image. */
  public EncodedRow row(RowImage before, RowImage after) {
    write(before, after, false);
    return writer.row();
  }

  public byte[] key(RowImage image) {
    write(image, image, true);
    return writer.key();
  }

  public boolean keyMayDiffer(RowImage before, RowImage after) {
    for (int column : keyPositions) {
      if (after.mayDiffer(before, sources[column])) {
        return true;
      }
    }
    return false;
  }

  /**
   * An image's {@link RowCells}. Those that the server did not log are null.
   *
   * @throws UnreadableRow if a JSON value is a difference from one that was not logged
   */
  public @Nullable String[] cells(RowImage before, RowImage image) {
    @Nullable String[] texts = new String[cells.length];
    writer.beginRow();
    for (int column = 0; column < cells.length; column++) {
      if (nulled[column] || image.has(sources[column])) {
        texts[column] = write(before, image, column) ? writer.lastCell(column) : RowCells.NULL;
      }
    }
    return texts;
  }

  private void write(RowImage before, RowImage image, boolean keyOnly) {
    writer.beginRow();
    for (int column = 0; column < cells.length; column++) {
      if (!keyOnly || writer.isKey(column)) {
        write(before, image, column);
      }
    }
  }

  /** Returns false for NULL. */
  private boolean write(RowImage before, RowImage image, int column) {
    int source = sources[column];
    if (nulled[column] || image.isNull(source)) {
      writer.nullCell(column);
      return false;
    }
    if (image.isJsonDiff(source)) {
      byte[] document = JsonDiffs.apply(before, image, source);
      writer.beginCell(column, document.length).string(document);
    } else {
      int length = image.length(source);
      cells[column].write(
          image.event(), image.start(source), length, writer.beginCell(column, length / 4));
    }
    writer.endCell(column);
    return true;
  }

  private static boolean fits(MySqlType type, ColumnLayout layout) {
    Storage storage = layout.storage();
    return switch (type.family()) {
      case SMALL_INTEGER -> storage == Storage.INTEGER && layout.width() < 4;
      case INTEGER -> storage == Storage.INTEGER && layout.width() == 4;
      case BIG_INTEGER -> storage == Storage.INTEGER && layout.width() == 8;
      case DECIMAL ->
          storage == Storage.DECIMAL && layout.detail() == (type.size() << 8 | type.scale());
      case DATETIME, TIMESTAMP, TIME ->
          storage.name().equals(type.family().name()) && layout.detail() == type.size();
      case YEAR, BIT, FLOAT, DOUBLE, DATE, ENUM, SET, JSON ->
          storage.name().equals(type.family().name());
      case TEXT, PADDED_BYTES, BYTES, UUID, INET4, INET6 -> storage == Storage.BYTES;
    };
  }

  private static CellWriter compile(
      TableName table, Column column, ColumnLayout layout, ServerText server) {
    MySqlType type = MySqlType.of(column);
    int size = type.size();
    int unusedBits = 64 - 8 * layout.width();
    return switch (type.family()) {
      case SMALL_INTEGER, INTEGER, BIG_INTEGER ->
          type.unsigned()
              ? (event, from, length, out) -> out.unsigned(ByteReader.little(event, from, length))
              : (event, from, length, out) ->
                  out.number(ByteReader.little(event, from, length) << unusedBits >> unusedBits);
      case YEAR -> {
        int shown = type.isTwoDigitYear() ? 100 : 10_000;
        yield (event, from, length, out) ->
            out.number(event[from] == 0 ? 0 : (1900 + (event[from] & 0xFF)) % shown);
      }
      case BIT ->
          column.type().kind() == ValueType.Kind.BOOLEAN
              ? (event, from, length, out) -> out.ascii(event[from] == 0 ? "false" : "true")
              : (event, from, length, out) -> out.unsigned(ByteReader.big(event, from, length));
      case DECIMAL -> decimal(type, column.type().kind() == ValueType.Kind.STRING);
      case FLOAT ->
          (event, from, length, out) ->
              out.floating(Float.intBitsToFloat((int) ByteReader.little(event, from, 4)));
      case DOUBLE ->
          (event, from, length, out) ->
              out.floating(Double.longBitsToDouble(ByteReader.little(event, from, 8)));
      case DATE -> (event, from, length, out) -> PackedTimes.date(event, from, out);
      case DATETIME -> (event, from, length, out) -> PackedTimes.dateTime(event, from, size, out);
      case TIMESTAMP -> (event, from, length, out) -> PackedTimes.timestamp(event, from, size, out);
      case TIME -> (event, from, length, out) -> PackedTimes.time(event, from, size, out);
      case TEXT -> server.decoder(requireNonNull(column.charset()));
      case ENUM, SET -> labels(new EnumLabels(table, column, server));
      case JSON -> (event, from, length, out) -> out.string(BinaryJson.print(event, from, length));
      case BYTES -> (event, from, length, out) -> out.base64(padded(event, from, length, length));
      case PADDED_BYTES ->
          (event, from, length, out) -> out.base64(padded(event, from, length, size));
      case UUID ->
          (event, from, length, out) ->
              out.string(ByteReader.uuid(padded(event, from, length, 16)));
      case INET4 ->
          (event, from, length, out) ->
              out.string(MariaDbAddresses.inet4(padded(event, from, length, 4)));
      case INET6 ->
          (event, from, length, out) ->
              out.string(MariaDbAddresses.inet6(padded(event, from, length, 16)));
    };
  }

  private static CellWriter decimal(MySqlType type, boolean quoted) {
    PackedDecimal decimal = new PackedDecimal(type.size(), type.scale());
    return quoted
        ? (event, from, length, out) -> decimal.write(event, from, out.put('"')).put('"')
        : (event, from, length, out) -> decimal.write(event, from, out);
  }

  private static CellWriter labels(EnumLabels labels) {
    return (event, from, length, out) ->
        out.string(labels.text(ByteReader.little(event, from, length)));
  }

  /** The binlog leaves out the trailing zero bytes of a fixed-size value. */
  private static byte[] padded(byte[] event, int from, int length, int size) {
    byte[] value = new byte[size];
    System.arraycopy(event, from, value, 0, length);
    return value;
  }
}
