package io.lakehop.iceberg.commit;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/**
 * Keeps the small manifests and manifest lists that this process has just written, which never
 * change. A commit reads its own twice, and those of the commit before it. On an object store that
 * would be half of its round trips.
 */
record RecentManifests(FileIO storage) implements FileIO {
  private static final int LARGEST = 256 << 10;
  private static final Cache<String, byte[]> KEPT =
      CacheBuilder.newBuilder()
          .maximumWeight(Runtime.getRuntime().maxMemory() / 64)
          .<String, byte[]>weigher((location, bytes) -> bytes.length)
          .expireAfterAccess(Duration.ofMinutes(5))
          .build();

  @Override
  public InputFile newInputFile(String location) {
    byte[] kept = KEPT.getIfPresent(location);
    return kept == null ? storage.newInputFile(location) : new InMemoryInputFile(location, kept);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    byte[] kept = KEPT.getIfPresent(location);
    return kept == null
        ? storage.newInputFile(location, length)
        : new InMemoryInputFile(location, kept);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    KEPT.invalidate(location);
    OutputFile file = storage.newOutputFile(location);
    return location.endsWith(".avro") ? new KeptFile(file, location) : file;
  }

  @Override
  public void deleteFile(String location) {
    KEPT.invalidate(location);
    storage.deleteFile(location);
  }

  @Override
  public Map<String, String> properties() {
    return storage.properties();
  }

  private record KeptFile(OutputFile file, String key) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      return new Copying(file.create(), key);
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return new Copying(file.createOrOverwrite(), key);
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public InputFile toInputFile() {
      return file.toInputFile();
    }
  }

  /** A file is kept only once the storage has taken all of it. */
  private static final class Copying extends PositionOutputStream {
    private final PositionOutputStream out;
    private final String key;
    private final ByteArrayOutputStream copy = new ByteArrayOutputStream();
    private boolean isWhole = true;

    Copying(PositionOutputStream out, String key) {
      this.out = out;
      this.key = key;
    }

    @Override
    public long getPos() throws IOException {
      return out.getPos();
    }

    @Override
    public long storedLength() throws IOException {
      return out.storedLength();
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
      boolean fits = isWhole && copy.size() + length <= LARGEST;
      isWhole = false;
      out.write(bytes, from, length);
      copy.write(bytes, from, fits ? length : 0);
      isWhole = fits;
    }

    @Override
    public void flush() throws IOException {
      out.flush();
    }

    @Override
    public void close() throws IOException {
      boolean keeps = isWhole;
      isWhole = false;
      out.close();
      if (keeps) {
        KEPT.put(key, copy.toByteArray());
      }
    }
  }
}
