package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** Packs a test's class into a jar, as users would pack a plugin. */
final class Jars {
  private Jars() {}

  /** Writes the jar into a folder. It lists the class as a provider of each of the services. */
  static Path of(Path folder, Class<?> type, Class<?>... services) {
    String entry = type.getName().replace('.', '/') + ".class";
    Path file = folder.resolve(type.getSimpleName() + ".jar");
    try (InputStream code = type.getResourceAsStream("/" + entry)) {
      Files.createDirectories(folder);
      try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(file))) {
        jar.putNextEntry(new JarEntry(entry));
        code.transferTo(jar);
        for (Class<?> service : services) {
          jar.putNextEntry(new JarEntry("META-INF/services/" + service.getName()));
          jar.write(type.getName().getBytes(UTF_8));
        }
      }
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
