package io.lakehop.lake;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.ConfigReader;
import io.lakehop.contract.config.Part;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a config from the lines that a test cares about. */
public final class Configs {
  private Configs() {}

  public static Config read(String yaml, Part... parts) {
    try {
      Path file =
          Files.writeString(
              Files.createTempFile(Path.of("target"), "lakehop", ".yaml"), "name: test\n" + yaml);
      Config config = ConfigReader.read(file, parts);
      Files.delete(file);
      return config;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
