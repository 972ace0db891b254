package io.lakehop.mysql.encode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableSchema;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Takes encoded rows apart into their cells, and puts cells together again. A cell is a value's
 * JSON text as the encoders wrote it, so no value is parsed or changed, and masks stay applied. An
 * instance serves one schema and one thread.
 */
public final class RowCells {
  public static final String NULL = "null";

  private final RowWriter writer;
  private final int[] keyPositions;

  public RowCells(TableSchema schema, int maxRowBytes) {
    this.writer = RowWriter.ofMaskedCells(schema, maxRowBytes);
    this.keyPositions = schema.keyPositions();
  }

  /** The first {@code count} cells of a key or a value. */
  public static String[] split(byte[] json, int count) {
    return pick(json, IntStream.range(0, count).toArray());
  }

  /** The cells at some positions of a key or a value. A negative position gives NULL. */
  public static String[] pick(byte[] json, int[] positions) {
    int last = -1;
    for (int position : positions) {
      last = Math.max(last, position);
    }
    int[] bounds = new int[2 * (last + 1)];
    int at = 0;
    for (int column = 0; column <= last; column++) {
      bounds[2 * column] = endOfToken(json, at + 1) + 1;
      at = endOfToken(json, bounds[2 * column]);
      bounds[2 * column + 1] = at;
    }
    String[] cells = new String[positions.length];
    for (int i = 0; i < cells.length; i++) {
      int bound = 2 * positions[i];
      cells[i] =
          bound < 0
              ? NULL
              : new String(json, bounds[bound], bounds[bound + 1] - bounds[bound], UTF_8);
    }
    return cells;
  }

  /** The encoders write only strings, numbers and literals, with no space between them. */
  private static int endOfToken(byte[] json, int start) {
    int at = start + 1;
    if (json[start] == '"') {
      while (json[at] != '"') {
        at += json[at] == '\\' ? 2 : 1;
      }
      return at + 1;
    }
    while (json[at] != ',' && json[at] != '}') {
      at++;
    }
    return at;
  }

  /**
   * Puts a row together.
   *
   * @throws TableProblem if the row is too large, or its key holds NULL
   */
  public EncodedRow row(String[] cells) {
    writer.beginRow();
    for (int column = 0; column < cells.length; column++) {
      writer.copyCell(column, cells[column]);
    }
    return writer.row();
  }

  /** Whether some JSON is a key of this schema. */
  public boolean isKey(byte[] json) {
    try {
      return Arrays.equals(json, key(List.of(split(json, keyPositions.length))));
    } catch (IndexOutOfBoundsException | TableProblem unfit) {
      return false;
    }
  }

  /** Takes the key's cells, in key order. */
  public byte[] key(List<String> cells) {
    writer.beginRow();
    for (int i = 0; i < keyPositions.length; i++) {
      writer.copyCell(keyPositions[i], cells.get(i));
    }
    return writer.key();
  }
}
