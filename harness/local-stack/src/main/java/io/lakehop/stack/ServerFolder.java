package io.lakehop.stack;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A server's folder, locked against a second server that would corrupt its data. */
record ServerFolder(Path path, FileChannel lock) implements AutoCloseable {
  /** Checked before the lock file is opened: closing any handle on it drops this JVM's lock. */
  private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

  static ServerFolder claim(Path dir) throws IOException {
    Path path = Files.createDirectories(dir).toRealPath();
    if (!HELD_HERE.add(path)) {
      throw inUse(path);
    }
    try {
      FileChannel lock = FileChannel.open(path.resolve("lock"), CREATE, WRITE);
      if (lock.tryLock() == null) {
        lock.close();
        throw inUse(path);
      }
      return new ServerFolder(path, lock);
    } catch (IOException | RuntimeException e) {
      HELD_HERE.remove(path);
      throw e;
    }
  }

  private static LakehopException inUse(Path path) {
    return LakehopException.setup(
        "A server is already running in " + path + ". Stop it, or choose another folder.");
  }

  Path resolve(String name) {
    return path.resolve(name);
  }

  @Override
  public synchronized void close() {
    if (lock.isOpen()) {
      try {
        lock.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } finally {
        HELD_HERE.remove(path);
      }
    }
  }
}
