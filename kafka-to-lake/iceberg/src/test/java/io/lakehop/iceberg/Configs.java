package io.lakehop.iceberg;

import static org.assertj.core.api.Assertions.fail;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.storage.HadoopSettings;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.LakeConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Reads a config from the lines that a test cares about. */
public final class Configs {
  private Configs() {}

  /** The lake of a config that has only an Iceberg catalog. */
  public static Lake lake(Config config) {
    LakeConfig lake = config.requireLake();
    return new Lake(
        lake,
        HadoopSettings.of(lake.hadoop(), Map::of),
        other -> fail("It has the store " + other),
        false);
  }

  public static Config read(String yaml, ConfigPart... parts) {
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
