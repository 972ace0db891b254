package io.lakehop.lake.past;

import static java.util.Objects.requireNonNull;

import io.lakehop.lake.format.TopicRecord;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.position.Operation;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A mirror's record, as it travels from a reader to the owner. */
public final class Change {
  private static final int BYTES_ON_HEAP = 350;

  /** The schema version of a record that hop 1 did not write. */
  private static final int FOREIGN = -1;

  final int partition;
  final long offset;
  final long sentAt;
  final int version;
  final long micros;
  final String position;
  final byte @Nullable [] key;
  final byte @Nullable [] row;
  Operation operation;

  private Change(
      int partition,
      TopicRecord record,
      int version,
      Operation operation,
      long micros,
      String position) {
    this.partition = partition;
    this.offset = record.offset();
    this.sentAt = record.timestamp();
    this.version = version;
    this.operation = operation;
    this.micros = micros;
    this.position = position;
    this.key = record.key();
    this.row = record.value();
  }

  /** The record must have its event. */
  public static Change of(int partition, TopicRecord record) {
    TopicRecord.Event event = requireNonNull(record.event());
    try {
      return new Change(
          partition,
          record,
          record.schemaVersion(),
          Operation.of(event.operation()),
          event.epochMicros(),
          event.position());
    } catch (IllegalArgumentException foreign) {
      return new Change(partition, record, FOREIGN, Operation.READ, 0, "");
    }
  }

  boolean isDelete() {
    return row == null;
  }

  long bytes() {
    return BYTES_ON_HEAP + (key == null ? 0L : key.length) + (row == null ? 0 : row.length);
  }

  boolean isBelow(List<Long> offsets) {
    return offset < Offsets.of(offsets, partition);
  }

  /** Whether both were written by one MySQL transaction. A snapshot's rows belong to none. */
  boolean isInTransactionOf(Change other) {
    return operation != Operation.READ
        && other.operation != Operation.READ
        && micros == other.micros
        && position.equals(other.position);
  }

  public void writeTo(DataOutput out) throws IOException {
    out.writeInt(partition);
    out.writeLong(offset);
    out.writeLong(sentAt);
    out.writeInt(version);
    write(key, out);
    write(row, out);
    out.writeUTF(operation.code());
    out.writeLong(micros);
    out.writeUTF(position);
  }

  static Change readFrom(DataInput in) throws IOException {
    int partition = in.readInt();
    TopicRecord record =
        new TopicRecord(
            in.readLong(), in.readLong(), in.readInt(), readBytes(in), readBytes(in), null);
    return new Change(
        partition,
        record,
        record.schemaVersion(),
        Operation.of(in.readUTF()),
        in.readLong(),
        in.readUTF());
  }

  static void write(byte @Nullable [] bytes, DataOutput out) throws IOException {
    out.writeInt(bytes == null ? -1 : bytes.length);
    if (bytes != null) {
      out.write(bytes);
    }
  }

  static byte @Nullable [] readBytes(DataInput in) throws IOException {
    int length = in.readInt();
    if (length < 0) {
      return null;
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }
}
