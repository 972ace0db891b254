package io.lakehop.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import javax.management.JMException;
import javax.management.ObjectName;
import org.slf4j.LoggerFactory;

/**
 * Writes the class data sharing archive that the launcher asks for, from which Java starts faster.
 */
final class ClassArchive {
  private ClassArchive() {}

  /**
   * Archives the classes that are loaded now, in place of the command's earlier archives. A failure
   * only costs time.
   */
  static void writeIfAsked() {
    String wanted = System.getProperty("lakehop.classArchive");
    if (wanted == null) {
      return;
    }
    // Java announces the dump on stdout, which holds the command's result.
    System.setOut(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
    System.err.println("Saving Java's classes, once, so that this command starts faster.");
    Path file = Path.of(wanted);
    Path draft = Path.of(wanted + "." + ProcessHandle.current().pid());
    String command = file.getFileName().toString().replaceFirst("\\..*", "");
    try (DirectoryStream<Path> earlier =
        Files.newDirectoryStream(requireNonNull(file.getParent()), command + ".*")) {
      for (Path outdated : earlier) {
        Files.deleteIfExists(outdated);
      }
      ManagementFactory.getPlatformMBeanServer()
          .invoke(
              new ObjectName("com.sun.management:type=DiagnosticCommand"),
              "vmCds",
              new Object[] {new String[] {"dynamic_dump", '"' + draft.toString() + '"'}},
              new String[] {String[].class.getName()});
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException | JMException | RuntimeException e) {
      LoggerFactory.getLogger(ClassArchive.class).info("The classes were not archived", e);
      draft.toFile().delete();
    }
  }
}
