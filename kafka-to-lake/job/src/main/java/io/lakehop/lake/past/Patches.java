package io.lakehop.lake.past;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.write.PackedRecords;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a stream mirror's batch that only its owner can apply: whether a truncate comes
 * first, and the changes that come last.
 */
public record Patches(boolean truncates, List<Patch> changes) {
  /** A change whose keys and row are {@code PackedRows}. */
  public static final class Patch {
    final int partition;
    final long offset;
    final byte[] key;
    final byte @Nullable [] row;
    final byte @Nullable [] source;
    final boolean needsSource;

    /**
     * A null row deletes the key. {@code source} and {@code needsSource} are those of a {@code
     * RowChange}.
     */
    public Patch(
        int partition,
        long offset,
        byte[] key,
        byte @Nullable [] row,
        byte @Nullable [] source,
        boolean needsSource) {
      this.partition = partition;
      this.offset = offset;
      this.key = key;
      this.row = row;
      this.source = source;
      this.needsSource = needsSource;
    }
  }

  /** Packs patches as they come. */
  public static final class Writer {
    private final ByteArrayOutputStream packed = new ByteArrayOutputStream();

    public Writer(boolean truncates) {
      packed.write(truncates ? 1 : 0);
    }

    public int size() {
      return packed.size();
    }

    public void add(Patch patch) {
      try {
        DataOutputStream out = new DataOutputStream(packed);
        out.writeInt(patch.partition);
        out.writeLong(patch.offset);
        Change.write(patch.key, out);
        Change.write(patch.row, out);
        Change.write(patch.source, out);
        out.writeBoolean(patch.needsSource);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    public PackedRecords finish() {
      return new PackedRecords(packed.toByteArray());
    }
  }

  static Patches read(PackedRecords records) throws IOException {
    DataInputStream in = records.open();
    boolean truncates = in.readBoolean();
    List<Patch> changes = new ArrayList<>();
    while (in.available() > 0) {
      changes.add(
          new Patch(
              in.readInt(),
              in.readLong(),
              requireNonNull(Change.readBytes(in)),
              Change.readBytes(in),
              Change.readBytes(in),
              in.readBoolean()));
    }
    return new Patches(truncates, changes);
  }
}
