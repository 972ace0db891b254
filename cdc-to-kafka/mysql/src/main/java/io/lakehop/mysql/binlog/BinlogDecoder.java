package io.lakehop.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.ZstdInputStream;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Operation;
import io.lakehop.model.state.ResumePoint;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.InflaterInputStream;

/**
 * Decodes raw binlog events for a {@link BinlogListener}. Its position only ever rests between two
 * transactions. No event is skipped unexamined: each type is decoded, or is known to change no row,
 * or stops the job.
 */
public final class BinlogDecoder {
  static final int HEADER_BYTES = 19;
  static final int SIZE_AT = 9;
  static final int FORMAT_DESCRIPTION = 15;

  static final int CHECKPOINT = 161;
  private static final int STOP = 3;
  private static final int ROTATE = 4;
  private static final int SERVER_VERSION_BYTES = 50;
  private static final int ARTIFICIAL_FLAG = 0x20;
  private static final int IGNORABLE_FLAG = 0x80;
  private static final int NO_FOREIGN_KEY_CHECKS = 0x02;
  private static final int MYSQL_LOGS_CASCADES = 0x10;
  private static final int MARIADB_IN_GROUP = 2;
  private static final int MARIADB_XA = 64 | 128;
  private static final int MARIADB_UNFINISHED_ALTER = 2 | 8;
  private static final int MAX_TABLE_MAPS = 10_000;

  /** Allows for events that a server sends out of place, such as the start of encryption. */
  private static final int MAX_EXTRA_BYTES = 1 << 20;

  private final String server;
  private final GtidDeduplicator listener;
  private final TransactionTracker transactions;
  private final Map<Long, KnownMap> tableMaps = new HashMap<>();
  private final List<TableMap> statementMaps = new ArrayList<>();
  private BinlogPosition position;
  private long fileCreated;
  private long ownServerId;
  private int checksumBytes;
  private int rowsEvents;
  private boolean takesEffect = true;
  private boolean past4GiB;
  private long bytesSincePosition;
  private boolean mariaDb;
  private boolean stopped;
  private boolean rowsFollowedMaps;
  private volatile String oldestUnsettledFile;

  private record KnownMap(ByteBuffer source, TableMap map) {}

  public BinlogDecoder(ResumePoint start, BinlogListener listener) {
    this.server = start.server();
    this.listener = new GtidDeduplicator(start, listener);
    this.transactions = new TransactionTracker(this.listener, start.preparedXa());
    this.position = start.position();
    this.oldestUnsettledFile = start.position().file();
    this.fileCreated = start.fileCreated();
  }

  /** The end of the last complete transaction, which is where the current one began. */
  public BinlogPosition position() {
    return position;
  }

  /** Call this only between transactions. */
  public ResumePoint resumePoint() {
    return new ResumePoint(
        server,
        position,
        fileCreated,
        listener.gtids(),
        listener.until(position),
        transactions.preparedXa());
  }

  /** The server that first wrote an event. */
  static long serverId(byte[] event) {
    return ByteReader.little(event, 5, 4);
  }

  /** The offset after an event, modulo 4 GiB; 0 if the server leaves it out. */
  static long end(byte[] event) {
    return ByteReader.little(event, 13, 4);
  }

  /** Whether all that the listener has received lies before {@link #position}. */
  public boolean isBetweenTransactions() {
    return !transactions.isOpen() && !past4GiB;
  }

  /** How many transactions have ended. Any thread may call this. */
  public long transactionCount() {
    return transactions.count();
  }

  /** Whether MariaDB has reported all transactions before this file as committed. Thread-safe. */
  public boolean isSettledBefore(String file) {
    return BinlogPosition.startOf(oldestUnsettledFile).hasReached(BinlogPosition.startOf(file));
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
    boolean heartbeat = type == 27 || type == 41;
    // A reader that resumed after a STOP event would mistake the shutdown for a crash.
    if (!heartbeat && type != STOP && (event[17] & ARTIFICIAL_FLAG) == 0) {
      advance(type, event);
    }
  }

  private void advance(int type, byte[] event) {
    long next = end(event);
    if (type == FORMAT_DESCRIPTION && next <= position.offset()) {
      return;
    }
    bytesSincePosition += event.length;
    if (!transactions.isOpen() && next > 0) {
      // Offsets wrap at 4 GiB, and no server resumes beyond that. The file ends soon after.
      past4GiB |=
          next <= position.offset()
              || bytesSincePosition - (next - position.offset()) > MAX_EXTRA_BYTES;
      if (!past4GiB) {
        position = new BinlogPosition(position.file(), next);
        bytesSincePosition = 0;
      }
    }
  }

  /** The first ROTATE precedes the format description, so its checksum is detected by trying. */
  private void rotate(byte[] event) {
    CRC32 checksum = new CRC32();
    checksum.update(event, 0, event.length - 4);
    boolean summed = checksum.getValue() == ByteReader.little(event, event.length - 4, 4);
    ByteReader body = new ByteReader(event, HEADER_BYTES, event.length - (summed ? 4 : 0));
    long offset = body.number(8);
    String file = body.text(body.remaining());
    if (!file.equals(position.file())) {
      transactions.abandon();
      position = new BinlogPosition(file, offset);
      fileCreated = 0;
      past4GiB = false;
      bytesSincePosition = 0;
      if ((event[17] & ARTIFICIAL_FLAG) != 0 && !stopped) {
        listener.serverCrashed();
      }
      stopped = false;
    }
  }

  private void describeFormat(byte[] event) {
    checksumBytes = event[event.length - 5] == 1 ? 4 : 0;
    fileCreated = ByteReader.little(event, 0, 4);
    ownServerId = serverId(event);
    mariaDb =
        new ByteReader(event, HEADER_BYTES + 2, event.length)
            .text(SERVER_VERSION_BYTES)
            .contains("MariaDB");
  }

  private void dispatch(byte[] event, int end) {
    int type = event[4] & 0xFF;
    ByteReader body = new ByteReader(event, HEADER_BYTES, end);
    switch (type) {
      case 33, 34, 42, 162 -> begin(event, end); // A GTID, or its anonymous form
      case 35, 163 -> listener.beginFile(requireNonNull(GtidEvents.earlier(event)));
      case 16 -> transactions.commit(); // XID
      case 38 -> transactions.prepareXa(body.smallNumber(1) != 0);
      case 2 -> query(body, 0, false); // QUERY
      case 18 -> query(body, 13, false); // EXECUTE_LOAD_QUERY
      case 165 -> query(body, 0, true); // MariaDB's QUERY_COMPRESSED
      case 19 -> mapTable(body);
      case 23, 30, 166, 169 -> rows(type, Operation.INSERT, body);
      case 24, 31, 39, 167, 170 -> rows(type, Operation.UPDATE, body);
      case 25, 32, 168, 171 -> rows(type, Operation.DELETE, body);
      case 40 -> decompress(body); // TRANSACTION_PAYLOAD
      case 26 -> listener.allRowsUnknown("the server logged an incident, so its binlog has a gap");
      case STOP -> stopped = true;
      case CHECKPOINT -> oldestUnsettledFile = body.text(body.smallNumber(4));
      // A statement's context and files, heartbeats, annotations and the start of encryption.
      case 5, 9, 11, 13, 14, 17, 27, 28, 29, 36, 37, 41, 160, 164 -> {}
      default -> {
        if ((event[17] & IGNORABLE_FLAG) == 0) {
          throw LakehopException.setup(
              "The binlog has an event of type %d after %s, which this release can't read. Nothing after it was sent. Upgrade Lakehop."
                  .formatted(type, position));
        }
      }
    }
  }

  private void begin(byte[] event, int end) {
    ByteReader body = new ByteReader(event, HEADER_BYTES, end);
    takesEffect = true;
    rowsEvents = 0;
    if ((event[4] & 0xFF) == 162) {
      int flags = body.skip(12).smallNumber(1);
      transactions.beginMariaDb(flags);
      // Extra flags follow the group commit id, except in an XA transaction, whose XID is there.
      body.skip((flags & MARIADB_IN_GROUP) == 0 ? 0 : 8);
      takesEffect =
          (flags & MARIADB_XA) != 0
              || body.remaining() == 0
              || (body.smallNumber(1) & MARIADB_UNFINISHED_ALTER) == 0;
    } else {
      transactions.begin();
    }
    long origin = serverId(event);
    listener.identify(GtidEvents.transaction(event), position, origin == ownServerId);
    listener.begin(
        new BinlogListener.Commit(
            GtidEvents.commitMicros(event, end), origin, origin != ownServerId));
    statementMaps.clear();
  }

  private void query(ByteReader body, int extraHeader, boolean compressed) {
    transactions.statement(
        LoggedStatement.read(
            body,
            extraHeader,
            mariaDb,
            text -> compressed ? new String(inflate(text), UTF_8) : text.text(text.remaining())),
        takesEffect);
  }

  private void mapTable(ByteReader body) {
    long id = body.number(6);
    ByteBuffer source = ByteBuffer.wrap(body.array(), body.skip(2).position(), body.remaining());
    KnownMap known = tableMaps.get(id);
    if (known == null || !known.source.equals(source)) {
      if (tableMaps.size() > MAX_TABLE_MAPS && transactions.touchedNothing()) {
        tableMaps.clear();
      }
      known = new KnownMap(source, TableMap.read(body));
      tableMaps.put(id, known);
    }
    transactions.touch(known.map.table());
    if (rowsFollowedMaps) {
      statementMaps.clear();
      rowsFollowedMaps = false;
    }
    statementMaps.add(known.map);
  }

  private void rows(int type, Operation operation, ByteReader body) {
    if (!rowsFollowedMaps && statementMaps.size() > 1) {
      listener.openedTogether(statementMaps);
    }
    rowsFollowedMaps = true;
    int number = rowsEvents++;
    KnownMap known = tableMaps.get(body.number(6));
    int flags = body.smallNumber(2);
    if ((type >= 30 && type <= 39) || type >= 169) {
      body.skip(body.smallNumber(2) - 2);
    }
    if (known == null) {
      // The end of a statement can be marked by a rows event with no columns and no table.
      if (body.packedNumber() > 0) {
        listener.allRowsUnknown("the binlog has rows of a table that it did not name");
      }
      return;
    }
    if (!transactions.isXa() && !listener.wants(known.map.table())) {
      return;
    }
    ByteReader bytes = type >= 166 ? inflateRows(operation, body) : body;
    boolean hidesCascades =
        operation != Operation.INSERT
            && (flags & (NO_FOREIGN_KEY_CHECKS | (mariaDb ? 0 : MYSQL_LOGS_CASCADES))) == 0;
    RowsEvent rows = new RowsEvent(known.map, operation, bytes, type == 39, number, hidesCascades);
    if (transactions.isXa()) {
      transactions.hold(rows, bytes.array().length);
    } else {
      listener.rows(rows);
    }
  }

  /** MariaDB compresses what follows the column bitmaps. */
  private static ByteReader inflateRows(Operation operation, ByteReader body) {
    int start = body.position();
    body.skip((body.packedNumber() + 7) / 8 * (operation == Operation.UPDATE ? 2 : 1));
    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    plain.write(body.array(), start, body.position() - start);
    plain.writeBytes(inflate(body));
    return new ByteReader(plain.toByteArray(), 0, plain.size());
  }

  private static byte[] inflate(ByteReader body) {
    body.skip(body.smallNumber(1) & 7);
    try (InputStream in = new InflaterInputStream(rest(body))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** MySQL's compressed transaction has header fields, a 0, and then events without checksums. */
  private void decompress(ByteReader body) {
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
        byte[] event = Arrays.copyOf(header, (int) ByteReader.little(header, SIZE_AT, 4));
        events.readFully(event, HEADER_BYTES, event.length - HEADER_BYTES);
        dispatch(event, event.length);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static InputStream rest(ByteReader body) {
    return new ByteArrayInputStream(body.array(), body.position(), body.remaining());
  }
}
