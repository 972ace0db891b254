package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Copies and deletes whole folders, and words what goes wrong with files. */
final class FileTrees {
  private FileTrees() {}

  static void copy(Path from, Path to) throws IOException {
    for (Path source : parentsFirst(from)) {
      Files.copy(source, to.resolve(from.relativize(source)));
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

  static List<Path> parentsFirst(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths.toList();
    }
  }

  /** The message of a file system's exception is often no more than the path. */
  static String describe(IOException failure) {
    return failure instanceof FileSystemException refused
        ? "cannot use %s (%s). Choose a folder that you can write to."
            .formatted(
                refused.getFile(),
                Objects.requireNonNullElse(refused.getReason(), refused.getClass().getSimpleName()))
        : Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }
}
