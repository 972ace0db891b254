package io.lakehop.model.process;

import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** A value that waits on the heap, or in a temporary file once it was spilled. Not thread-safe. */
public final class Spool<T extends Serializable> implements Closeable {
  private static final int BUFFER = 1 << 16;

  private final Class<T> type;
  private @Nullable T value;
  private @Nullable FileChannel file;

  public Spool(Class<T> type, T value) {
    this.type = type;
    this.value = value;
  }

  public boolean isSpilled() {
    return value == null;
  }

  /** Moves the value to a file in this folder. After a failure it is still on the heap. */
  public void spill(Path folder) throws IOException {
    if (value == null) {
      return;
    }
    close();
    file = scratchFile(folder);
    ObjectOutputStream out =
        new ObjectOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER));
    out.writeObject(value);
    out.flush();
    value = null;
  }

  /** The value. A spilled one is read again at each call. */
  public T get() throws IOException {
    if (value != null) {
      return value;
    }
    try {
      InputStream bytes = Channels.newInputStream(requireNonNull(file).position(0));
      return type.cast(new ObjectInputStream(new BufferedInputStream(bytes, BUFFER)).readObject());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Creates a temporary file that is deleted when it is closed. */
  public static FileChannel scratchFile(Path folder) throws IOException {
    return FileChannel.open(
        Files.createTempFile(Files.createDirectories(folder), "spool", null),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
