package io.lakehop.model.process;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/**
 * Spills entries to files by the hash of their key, so that more entries than fit in memory can be
 * grouped one bucket at a time. Entries keep their order within a bucket. It is not thread-safe.
 */
public final class SpillBuckets implements Closeable {
  private static final int BUCKETS = 64;
  private static final int MAX_DEPTH = 4;

  private final Path folder;
  private final int depth;
  private final long maxBucketBytes;
  private final Map<Integer, DataOutputStream> open = new TreeMap<>();

  /** Receives the spilled entries, bucket by bucket. */
  public interface Visitor {
    void entry(byte[] key, byte[] value) throws IOException;

    /** Called after each bucket. No key of that bucket comes again. */
    default void endOfBucket() throws IOException {}
  }

  /** Spills to a new folder in {@code parent}. An oversized bucket is split when read. */
  public SpillBuckets(Path parent, long maxBucketBytes) throws IOException {
    this(parent, maxBucketBytes, 0);
  }

  private SpillBuckets(Path parent, long maxBucketBytes, int depth) throws IOException {
    this.folder = Files.createTempDirectory(Files.createDirectories(parent), "spill");
    this.maxBucketBytes = maxBucketBytes;
    this.depth = depth;
  }

  public void add(byte[] key, byte[] value) throws IOException {
    CRC32C hash = new CRC32C();
    hash.update(key);
    // Each depth uses its own six bits of the hash.
    int bucket = (int) ((hash.getValue() >>> (6 * depth)) % BUCKETS);
    DataOutputStream out = open.get(bucket);
    if (out == null) {
      out =
          new DataOutputStream(
              new BufferedOutputStream(Files.newOutputStream(file(bucket)), 1 << 15));
      open.put(bucket, out);
    }
    out.write(
        ByteBuffer.allocate(8 + key.length + value.length)
            .putInt(key.length)
            .putInt(value.length)
            .put(key)
            .put(value)
            .array());
  }

  public boolean isEmpty() {
    return open.isEmpty();
  }

  /** Gives every entry to the visitor, once. */
  public void drain(Visitor visitor) throws IOException {
    for (DataOutputStream out : open.values()) {
      out.close();
    }
    for (int bucket : open.keySet()) {
      if (Files.size(file(bucket)) > maxBucketBytes && depth < MAX_DEPTH) {
        try (SpillBuckets finer = new SpillBuckets(folder, maxBucketBytes, depth + 1)) {
          read(file(bucket), finer::add);
          finer.drain(visitor);
        }
      } else {
        read(file(bucket), visitor);
        visitor.endOfBucket();
      }
    }
  }

  private static void read(Path file, Visitor visitor) throws IOException {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file), 1 << 16)) {
      byte[] header = new byte[8];
      while (in.readNBytes(header, 0, header.length) > 0) {
        ByteBuffer lengths = ByteBuffer.wrap(header);
        visitor.entry(in.readNBytes(lengths.getInt()), in.readNBytes(lengths.getInt()));
      }
    }
    Files.delete(file);
  }

  private Path file(int bucket) {
    return folder.resolve(Integer.toString(bucket));
  }

  @Override
  public void close() throws IOException {
    for (var bucket : open.entrySet()) {
      bucket.getValue().close();
      Files.deleteIfExists(file(bucket.getKey()));
    }
    Files.delete(folder);
  }
}
