package io.lakehop.stack;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A cache of downloaded folders, each filled once and then shared by all of a user's processes.
 *
 * <p>An entry counts only once its marker file exists, which is written last, so an interrupted
 * fill is discarded. A file lock admits one filler at a time, and is released if its process dies.
 * Entries are filled in place, with no rename, because conda writes its prefix into files.
 */
record Cache(Path root) {
  /** File locks belong to the process, so its threads need a lock of their own. */
  private static final Object FILLING = new Object();

  interface Filler {
    /** Both folders exist and are empty; {@code scratch} is deleted afterwards. */
    void fill(Path entry, Path scratch) throws IOException;
  }

  Path get(String name, Filler filler) throws IOException {
    Path entry = root.resolve(name);
    Path marker = entry.resolve("complete");
    Path content = entry.resolve("content");
    if (Files.exists(marker)) {
      return content;
    }
    Files.createDirectories(root);
    synchronized (FILLING) {
      try (FileChannel lock = FileChannel.open(root.resolve(name + ".lock"), CREATE, WRITE)) {
        lock.lock();
        if (!Files.exists(marker)) {
          FileTrees.delete(entry);
          Path scratch = Files.createDirectories(entry.resolve("scratch"));
          filler.fill(Files.createDirectories(content), scratch);
          FileTrees.delete(scratch);
          Files.createFile(marker);
        }
      }
    }
    return content;
  }
}
