package io.lakehop.lake.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalDiskTest {
  @TempDir Path folder;

  @Test
  void aRenameNeverReplacesAFile() throws IOException {
    Path mine = Files.writeString(folder.resolve("mine"), "mine");
    Path taken = Files.writeString(folder.resolve("v2"), "theirs");
    try (LocalDisk disk = new LocalDisk()) {
      disk.initialize(URI.create("file:///"), new Configuration());
      assertThat(disk.rename(hadoop(mine), hadoop(taken))).isFalse();
      assertThat(disk.rename(hadoop(mine), hadoop(folder.resolve("v3")))).isTrue();
    }
    assertThat(taken).hasContent("theirs");
    assertThat(folder.resolve("v3")).hasContent("mine");
    assertThat(mine).doesNotExist();
  }

  private static org.apache.hadoop.fs.Path hadoop(Path path) {
    return new org.apache.hadoop.fs.Path(path.toUri());
  }
}
