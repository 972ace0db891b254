package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.stack.Processes;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Faults of one table of a {@code hadoop} catalog on the local disk. Closing a fault mends it. */
final class TableFaults {
  private TableFaults() {}

  /** Puts a file where the table's data folder was. */
  static AutoCloseable blockFolder(Path table) {
    Path data = table.resolve("data");
    Path aside = table.resolve("aside");
    try {
      Files.move(data, aside);
      Files.createFile(data);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return () -> {
      Files.delete(data);
      Files.move(aside, data);
    };
  }

  /**
   * Makes each commit wait, by a named pipe in the place of the file that names the latest version.
   */
  static AutoCloseable hang(Path table) {
    Path pipe = table.resolve("metadata/pipe");
    Path hint = table.resolve("metadata/version-hint.text");
    Path saved = table.resolve("metadata/saved");
    try {
      assertThat(Processes.awaitExit(new ProcessBuilder("mkfifo", pipe.toString()).start()))
          .isZero();
      Files.createLink(saved, pipe);
      Files.move(saved, hint, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return () -> {
      Files.deleteIfExists(hint);
      // Opened both ways it never waits, and closed it gives its readers an empty hint.
      new RandomAccessFile(pipe.toFile(), "rw").close();
      Files.delete(pipe);
    };
  }
}
