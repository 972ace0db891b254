package io.lakehop.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Callable;
import org.apache.commons.io.IOUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "init", description = "Writes a commented config file.")
final class InitCommand implements Callable<Integer> {
  @Mixin private ConfigOption config;

  @Override
  public Integer call() throws IOException {
    Path file = config.file();
    if (Files.exists(file)) {
      throw LakehopException.usage(
          file + " exists already. Move it away, or name another file with -c.");
    }
    String starter = IOUtils.resourceToString("/io/lakehop/cli/starter.yaml", UTF_8);
    try {
      Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
      Files.writeString(file, starter, StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw LakehopException.setup("Can't write " + file + ". Name a writable place with -c.", e);
    }
    System.out.println("Wrote " + file + ". Edit it, then run `lakehop check -c " + file + "`.");
    return 0;
  }
}
