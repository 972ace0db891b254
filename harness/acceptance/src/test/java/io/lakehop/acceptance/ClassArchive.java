package io.lakehop.acceptance;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The classes of one run, archived by the JVM. It takes a third off each of the many starts that
 * follow.
 */
final class ClassArchive {
  private static Path file;

  private ClassArchive() {}

  /**
   * The JVM option that uses the archive. The first call makes it, by a run that gets the option
   * to.
   */
  static synchronized String option() {
    if (file == null) {
      file = Servers.folder("classes").resolve("lakehop.jsa");
      try (Mirror mirror =
          Mirror.of("archive", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
              .withHive()) {
        mirror.catchUp(0);
      }
    }
    // The launcher splits its options at spaces, and each run's folder is beside the archive's.
    return "-Xlog:cds*=off "
        + (Files.exists(file) ? "-XX:SharedArchiveFile=" : "-XX:ArchiveClassesAtExit=")
        + "../classes/lakehop.jsa";
  }
}
