package io.lakehop.acceptance;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A class data sharing (CDS) archive of the command, which takes a third off each of the tests'
 * many starts of Java.
 */
final class ClassArchive {
  private static Path file;

  private ClassArchive() {}

  /**
   * The JVM options that use the archive. The first call makes the archive by running a small
   * pipeline, whose own call gets the option that writes it.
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
