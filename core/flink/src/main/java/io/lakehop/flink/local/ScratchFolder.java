package io.lakehop.flink.local;

import io.lakehop.model.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** This process's temporary folder within the state folder. Those of dead processes are removed. */
public record ScratchFolder(Path folder) implements AutoCloseable {

  public static ScratchFolder create(Config config) throws IOException {
    Path all = Files.createDirectories(Path.of(config.stateDir(), "tmp"));
    try (Stream<Path> folders = Files.list(all)) {
      folders
          .filter(folder -> folder.getFileName().toString().matches("\\d{1,18}-\\d+"))
          .filter(folder -> ProcessHandle.of(ownerOf(folder)).isEmpty())
          .forEach(folder -> FileUtils.deleteQuietly(folder.toFile()));
    }
    return new ScratchFolder(Files.createTempDirectory(all, ProcessHandle.current().pid() + "-"));
  }

  private static long ownerOf(Path folder) {
    String name = folder.getFileName().toString();
    return Long.parseLong(name.substring(0, name.indexOf('-')));
  }

  @Override
  public void close() {
    FileUtils.deleteQuietly(folder.toFile());
  }
}
