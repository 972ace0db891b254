package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** File helpers: copying and deleting whole folders, private files, and error messages. */
final class FileTrees {
  private FileTrees() {}

  /** The folders may be on different file systems, such as a zip file and a disk. */
  static void copy(Path from, Path to) throws IOException {
    for (Path source : parentsFirst(from)) {
      Path target = to.resolve(from.relativize(source).toString());
      if (!Files.isDirectory(target)) {
        Files.copy(source, target);
      }
    }
  }

  /** Deletes links, never what they point to. */
  static void delete(Path root) throws IOException {
    if (Files.exists(root, LinkOption.NOFOLLOW_LINKS)) {
      for (Path path : parentsFirst(root).stream().sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }

  /** Replaces a file atomically with one that only its owner can read. */
  static void writePrivately(Path file, String text) throws IOException {
    Path ownerOnly = Files.createTempFile(file.resolveSibling("."), null, null);
    Files.move(Files.writeString(ownerOnly, text), file, StandardCopyOption.ATOMIC_MOVE);
  }

  static List<Path> parentsFirst(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths.toList();
    }
  }

  /** A message for users. A file system exception's own is often only the path. */
  static String describe(IOException failure) {
    return failure instanceof FileSystemException refused
        ? "cannot use %s (%s). Choose a folder that you can write to."
            .formatted(
                refused.getFile(),
                Objects.requireNonNullElse(refused.getReason(), refused.getClass().getSimpleName()))
        : Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }
}
