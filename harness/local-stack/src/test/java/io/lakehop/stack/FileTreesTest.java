package io.lakehop.stack;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileTreesTest {
  @TempDir Path folder;

  @Test
  void copiesOutOfAZipFileIntoAFolderThatExists() throws IOException {
    Path into = Files.createDirectory(folder.resolve("into"));
    try (FileSystem zip =
        FileSystems.newFileSystem(folder.resolve("a.zip"), Map.of("create", true))) {
      Files.writeString(Files.createDirectory(zip.getPath("/lib")).resolve("a.jar"), "jar");
      FileTrees.copy(zip.getPath("/"), into);
    }
    FileTrees.copy(into, folder.resolve("new"));
    assertThat(folder.resolve("new/lib/a.jar")).hasContent("jar");
  }

  @Test
  void aPrivateFileReplacesOneThatOthersCouldRead() throws IOException {
    Path file = Files.writeString(folder.resolve("password"), "old");
    FileTrees.writePrivately(file, "new");
    assertThat(file).hasContent("new");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    assertThat(folder.toFile().list()).containsExactly("password");
  }
}
