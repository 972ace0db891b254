package io.lakehop.cdc.index;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder of one row index. Its manifest names the files of the last checkpoint, and is replaced
 * only once they are all on disk. Whatever was written after that is dropped at the next opening.
 */
final class IndexFiles implements Closeable {
  static final int FORMAT = 1;
  private static final String MANIFEST = "manifest.json";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path folder;
  private final ExecutorService background =
      new ThreadPoolExecutor(
          0,
          1,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          work -> {
            Thread thread = new Thread(work, "row index");
            thread.setDaemon(true);
            return thread;
          });
  private final List<Path> retired = new ArrayList<>();
  private Set<Path> listed = Set.of();
  private CompletableFuture<?> saving = CompletableFuture.completedFuture(null);
  private volatile boolean closing;

  record SavedRun(String name, long size) {}

  record SavedSegment(String log, long length, List<SavedRun> runs) {}

  /**
   * A checkpoint.
   *
   * @param compactedAt the epoch millisecond at which the latest segment began
   * @param entries how many entries that segment has
   * @param outdated an estimate of how many of those have been replaced
   */
  record Manifest(
      int format,
      long seed,
      RowIndex.Contents contents,
      List<SavedSegment> segments,
      long compactedAt,
      long entries,
      long outdated) {}

  /** Keeps the files of a manifest, and deletes all others. */
  IndexFiles(Path folder, @Nullable Manifest kept) throws IOException {
    this.folder = Files.createDirectories(folder);
    if (kept == null) {
      Files.deleteIfExists(path(MANIFEST));
    } else {
      listed = pathsIn(kept);
    }
    try (Stream<Path> all = Files.list(folder)) {
      for (Path file :
          all.filter(any -> !listed.contains(any) && !any.endsWith(MANIFEST)).toList()) {
        Files.delete(file);
      }
    }
  }

  /** Empty if there is no checkpoint that this release can read. */
  static Optional<Manifest> manifestIn(Path folder) {
    try {
      return Optional.ofNullable(JSON.readValue(folder.resolve(MANIFEST).toFile(), Manifest.class))
          .filter(found -> found.format == FORMAT);
    } catch (IOException unreadable) {
      return Optional.empty();
    }
  }

  Path path(String name) {
    return folder.resolve(name);
  }

  String newName(String kind) {
    return UUID.randomUUID() + "." + kind;
  }

  private Set<Path> pathsIn(Manifest manifest) {
    return manifest.segments.stream()
        .flatMap(
            segment ->
                Stream.concat(Stream.of(segment.log), segment.runs.stream().map(SavedRun::name)))
        .map(this::path)
        .collect(Collectors.toSet());
  }

  /** Deletes a file that is no longer read, as soon as no manifest names it. */
  void retire(Path file) throws IOException {
    if (listed.contains(file)) {
      retired.add(file);
    } else {
      delete(file);
    }
  }

  /** Java can't unmap a file, but emptying it frees its disk at once. */
  private static void delete(Path file) throws IOException {
    try (FileChannel open = FileChannel.open(file, StandardOpenOption.WRITE)) {
      open.truncate(0);
    }
    Files.delete(file);
  }

  /** Whether the last checkpoint is on disk. Throws if writing it failed. */
  boolean isSaved() throws IOException {
    if (saving.isDone()) {
      result(saving);
    }
    return saving.isDone();
  }

  /** Writes a checkpoint in the background. */
  void save(Manifest manifest) {
    Set<Path> named = pathsIn(manifest);
    List<Path> obsolete = List.copyOf(retired);
    listed = named;
    retired.clear();
    saving =
        inBackground(
            () -> {
              Path next = Files.write(path(MANIFEST + ".new"), JSON.writeValueAsBytes(manifest));
              for (Path file : named) {
                force(file);
              }
              force(next);
              Files.move(next, path(MANIFEST), StandardCopyOption.ATOMIC_MOVE);
              for (Path file : obsolete) {
                delete(file);
              }
              return manifest;
            });
  }

  private static void force(Path file) throws IOException {
    try (FileChannel open = FileChannel.open(file, StandardOpenOption.WRITE)) {
      open.force(false);
    }
  }

  /** Makes the next opening start afresh. */
  void forgetCheckpoint() throws IOException {
    close();
    Files.deleteIfExists(path(MANIFEST));
  }

  /** Work on files. */
  interface Work<T> {
    T run() throws IOException;
  }

  <T> CompletableFuture<T> inBackground(Work<T> work) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return work.run();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        background);
  }

  static <T> T result(CompletableFuture<T> done) throws IOException {
    try {
      return done.join();
    } catch (CompletionException e) {
      throw new IOException(e.getCause());
    }
  }

  boolean isClosing() {
    return closing;
  }

  /** Cancels any merge, and waits for the checkpoint that is being written. */
  @Override
  public void close() {
    if (!closing) {
      closing = true;
      CompletableFuture.runAsync(() -> {}, background).join();
      background.shutdown();
    }
  }

  /** Deletes a closed index. */
  static void deleteFolder(Path folder) throws IOException {
    if (Files.isDirectory(folder)) {
      Files.deleteIfExists(folder.resolve(MANIFEST));
      try (Stream<Path> all = Files.list(folder)) {
        for (Path file : all.toList()) {
          delete(file);
        }
      }
      Files.delete(folder);
    }
  }
}
