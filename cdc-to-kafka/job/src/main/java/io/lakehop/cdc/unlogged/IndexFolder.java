package io.lakehop.cdc.unlogged;

import io.lakehop.cdc.index.RowIndex;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder of a pipeline's row indexes, which one copy of hop 1 has at a time. A second copy on
 * the same machine gets a temporary folder. Only the owner may read either, since they hold rows.
 */
public final class IndexFolder implements AutoCloseable {
  private static final String LOCK = ".lock";

  private final Path usual;
  private final Path scratch;
  private @Nullable Path taken;
  private @Nullable FileChannel lock;

  /** Creates nothing until an index is needed. */
  public IndexFolder(Path cache, String pipeline, Path scratch) {
    this.usual = usual(cache, pipeline);
    this.scratch = scratch;
  }

  public static Path usual(Path cache, String pipeline) {
    return cache.resolve("row-index").resolve(pipeline);
  }

  /** The folder for the index of the table that has this topic. */
  public Path of(String topic) throws IOException {
    if (taken == null) {
      taken =
          lock() ? usual : Files.createTempDirectory(Files.createDirectories(scratch), "row-index");
    }
    return taken.resolve(topic);
  }

  private boolean lock() throws IOException {
    Files.setPosixFilePermissions(
        Files.createDirectories(usual), PosixFilePermissions.fromString("rwx------"));
    lock =
        FileChannel.open(usual.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      return lock.tryLock() != null;
    } catch (OverlappingFileLockException inThisProcess) {
      return false;
    }
  }

  /** The indexes that an earlier run left. */
  List<Path> left() throws IOException {
    return Files.isDirectory(usual) ? indexesIn(of("")) : List.of();
  }

  private static List<Path> indexesIn(Path folder) throws IOException {
    try (Stream<Path> all = Files.list(folder)) {
      return all.filter(Files::isDirectory).toList();
    }
  }

  @Override
  public void close() throws IOException {
    if (lock != null) {
      lock.close();
    }
    if (taken != null && !taken.equals(usual)) {
      for (Path index : indexesIn(taken)) {
        RowIndex.delete(index);
      }
      Files.delete(taken);
    }
  }
}
