package io.lakehop.iceberg.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileRange;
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

  @Test
  void rangesAreReadWithoutAnotherThread() throws IOException {
    Path file = Files.writeString(folder.resolve("letters"), "abcdefghij".repeat(100_000));
    List<FileRange> ranges =
        List.of(FileRange.createFileRange(999_997, 3), FileRange.createFileRange(1, 2));
    try (LocalDisk disk = new LocalDisk()) {
      disk.initialize(URI.create("file:///"), new Configuration());
      try (FSDataInputStream in = disk.open(hadoop(file))) {
        in.readVectored(ranges, ByteBuffer::allocate);
        assertThat(ranges).allMatch(range -> range.getData().isDone());
      }
    }
    assertThat(ranges)
        .map(range -> UTF_8.decode(range.getData().join()).toString())
        .containsExactly("hij", "bc");
  }

  private static org.apache.hadoop.fs.Path hadoop(Path path) {
    return new org.apache.hadoop.fs.Path(path.toUri());
  }
}
