package io.lakehop.cdc.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStream;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.ResumePoint;
import io.lakehop.contract.wire.RowHeaders.Operation;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.InflaterInputStream;

/**
 * Takes raw events apart, and tracks where transactions begin and end.
 *
 * <p>No event passes unexamined: each type is read, or known to change no row, or stops the job.
 */
public final class BinlogDecoder {
  static final int HEADER_BYTES = 19;
  static final int SIZE_AT = 9;
  static final int FORMAT_DESCRIPTION = 15;

  private static final int ROTATE = 4;
  private static final int ARTIFICIAL_FLAG = 0x20;
  private static final int IGNORABLE_FLAG = 0x80;
  private static final int MOST_TABLE_MAPS = 10_000;

  private final BinlogListener listener;
  private final Transactions transactions;
  private final Map<Long, KnownMap> tableMaps = new HashMap<>();
  private BinlogPosition position;
  private long fileCreated;
  private int checksumBytes;
  private boolean beyondReach;

  private record KnownMap(ByteBuffer source, TableMap map) {}

  public BinlogDecoder(ResumePoint start, BinlogListener listener) {
    this.listener = listener;
    this.transactions = new Transactions(listener);
    this.position = start.position();
    this.fileCreated = start.fileCreated();
  }

  /** The end of the last whole transaction, which is where the present one began. */
  public BinlogPosition position() {
    return position;
  }

  public long fileCreated() {
    return fileCreated;
  }

  /** Whether all that was heard lies before {@link #position}. */
  public boolean isBetweenTransactions() {
    return !transactions.isOpen() && !beyondReach;
  }

  /** How many transactions have ended. Any thread may ask. */
  public long transactionCount() {
    return transactions.count();
  }

  public void accept(byte[] event) {
    int type = event[4] & 0xFF;
    if (type == ROTATE) {
      rotate(event);
      return;
    }
    if (type == FORMAT_DESCRIPTION) {
      describeFormat(event);
    } else {
      dispatch(event, event.length - checksumBytes);
    }
    long next = Bytes.little(event, 13, 4);
    boolean heartbeat = type == 27 || type == 41;
    if (!transactions.isOpen() && next > 0 && !heartbeat && (event[17] & ARTIFICIAL_FLAG) == 0) {
      // Offsets wrap at 4 GiB, and no server resumes beyond that. The file ends soon after.
      beyondReach |= type != FORMAT_DESCRIPTION && next <= position.offset();
      if (!beyondReach && next > position.offset()) {
        position = new BinlogPosition(position.file(), next);
      }
    }
  }

  /** The first of these comes before the format is known, so its checksum is found by trying. */
  private void rotate(byte[] event) {
    CRC32 checksum = new CRC32();
    checksum.update(event, 0, event.length - 4);
    boolean summed = checksum.getValue() == Bytes.little(event, event.length - 4, 4);
    Bytes body = new Bytes(event, HEADER_BYTES, event.length - (summed ? 4 : 0));
    long offset = body.number(8);
    String file = body.text(body.remaining());
    if (!file.equals(position.file())) {
      transactions.abandon();
      position = new BinlogPosition(file, offset);
      fileCreated = 0;
      beyondReach = false;
    }
  }

  private void describeFormat(byte[] event) {
    checksumBytes = event[event.length - 5] == 1 ? 4 : 0;
    fileCreated = Bytes.little(event, 0, 4);
  }

  private void dispatch(byte[] event, int end) {
    int type = event[4] & 0xFF;
    Bytes body = new Bytes(event, HEADER_BYTES, end);
    switch (type) {
      case 33, 34, 42 -> transactions.begin();
      case 162 -> transactions.beginMariaDb(body.skip(12).smallNumber(1));
      case 16 -> transactions.commit();
      case 38 -> transactions.prepareXa(body.smallNumber(1) != 0);
      case 2 -> query(body, 0, false);
      case 18 -> query(body, 13, false);
      case 165 -> query(body, 0, true);
      case 19 -> mapTable(body);
      case 23, 30, 166, 169 -> rows(type, Operation.INSERT, body);
      case 24, 31, 39, 167, 170 -> rows(type, Operation.UPDATE, body);
      case 25, 32, 168, 171 -> rows(type, Operation.DELETE, body);
      case 40 -> unpack(body);
      case 26 -> listener.allRowsUnknown("the server logged an incident, so its binlog has a gap");
      // Stop, a statement's context and files, heartbeats, annotations, and lists of GTIDs or
      // files.
      case 3, 5, 9, 11, 13, 14, 17, 27, 28, 29, 35, 36, 37, 41, 160, 161, 163, 164 -> {}
      default -> {
        if ((event[17] & IGNORABLE_FLAG) == 0) {
          throw LakehopException.setup(
              "The binlog has an event of type %d after %s, which this release can't read. Nothing after it was sent. Upgrade Lakehop."
                  .formatted(type, position));
        }
      }
    }
  }

  private void query(Bytes body, int extraHeader, boolean compressed) {
    int databaseLength = body.skip(8).smallNumber(1);
    int statusLength = body.skip(2).smallNumber(2);
    String database = body.skip(extraHeader + statusLength).text(databaseLength);
    body.skip(1);
    String sql = compressed ? new String(inflate(body), UTF_8) : body.text(body.remaining());
    transactions.statement(database, sql);
  }

  private void mapTable(Bytes body) {
    long id = body.number(6);
    ByteBuffer source = ByteBuffer.wrap(body.array(), body.skip(2).position(), body.remaining());
    KnownMap known = tableMaps.get(id);
    if (known == null || !known.source.equals(source)) {
      if (tableMaps.size() > MOST_TABLE_MAPS && transactions.touchedNothing()) {
        tableMaps.clear();
      }
      known = new KnownMap(source, TableMap.read(body));
      tableMaps.put(id, known);
    }
    transactions.touch(known.map.table());
  }

  private void rows(int type, Operation operation, Bytes body) {
    KnownMap known = tableMaps.get(body.number(6));
    body.skip(2);
    if ((type >= 30 && type <= 39) || type >= 169) {
      body.skip(body.smallNumber(2) - 2);
    }
    if (known == null) {
      // A statement's end can be marked by an event of no columns and no table.
      if (body.packedNumber() > 0) {
        listener.allRowsUnknown("the binlog has rows of a table that it did not name");
      }
      return;
    }
    if (transactions.isXa() || !listener.wants(known.map.table())) {
      return;
    }
    Bytes rows = type >= 166 ? inflateRows(operation, body) : body;
    listener.rows(
        new RowsEvent(known.map, operation, rows, type != 39),
        Bytes.little(body.array(), 0, 4) * 1000);
  }

  /** MariaDB compresses what follows the column bitmaps. */
  private static Bytes inflateRows(Operation operation, Bytes body) {
    int start = body.position();
    body.skip((body.packedNumber() + 7) / 8 * (operation == Operation.UPDATE ? 2 : 1));
    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    plain.write(body.array(), start, body.position() - start);
    plain.writeBytes(inflate(body));
    return new Bytes(plain.toByteArray(), 0, plain.size());
  }

  private static byte[] inflate(Bytes body) {
    body.skip(body.smallNumber(1) & 7);
    try (InputStream in = new InflaterInputStream(rest(body))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** MySQL's compressed transaction: fields up to one of type 0, then events with no checksums. */
  private void unpack(Bytes body) {
    boolean zstd = true;
    for (int field = body.packedNumber(); field != 0; field = body.packedNumber()) {
      int length = body.packedNumber();
      zstd &= field != 2 || body.array()[body.position()] == 0;
      body.skip(length);
    }
    try (DataInputStream events =
        new DataInputStream(
            zstd ? new BufferedInputStream(new ZstdInputStream(rest(body))) : rest(body))) {
      for (byte[] header = events.readNBytes(HEADER_BYTES);
          header.length > 0;
          header = events.readNBytes(HEADER_BYTES)) {
        byte[] event = Arrays.copyOf(header, (int) Bytes.little(header, SIZE_AT, 4));
        events.readFully(event, HEADER_BYTES, event.length - HEADER_BYTES);
        dispatch(event, event.length);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static InputStream rest(Bytes body) {
    return new ByteArrayInputStream(body.array(), body.position(), body.remaining());
  }
}
