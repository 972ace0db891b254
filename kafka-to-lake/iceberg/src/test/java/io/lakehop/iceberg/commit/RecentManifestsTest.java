package io.lakehop.iceberg.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Random;
import java.util.UUID;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecentManifestsTest {
  private final FileIO storage = new InMemoryFileIO();
  private final FileIO files = new RecentManifests(storage);

  @Test
  void aSmallManifestIsReadWithoutTheStorageUntilItIsDeleted() throws IOException {
    String location = UUID.randomUUID() + ".avro";
    byte[] bytes = write(location, 9_000);
    storage.deleteFile(location);
    assertThat(files.newInputFile(location).newStream()).hasBinaryContent(bytes);

    write(location, 10);
    files.deleteFile(location);
    assertThatThrownBy(() -> files.newInputFile(location)).isInstanceOf(NotFoundException.class);
  }

  @ParameterizedTest
  @CsvSource({".avro, 300000", ".metadata.json, 10"})
  void otherFilesComeFromTheStorage(String ending, int length) throws IOException {
    String location = UUID.randomUUID() + ending;
    byte[] bytes = write(location, length);
    assertThat(files.newInputFile(location, length).newStream()).hasBinaryContent(bytes);

    storage.deleteFile(location);
    assertThatThrownBy(() -> files.newInputFile(location)).isInstanceOf(NotFoundException.class);
  }

  private byte[] write(String location, int length) throws IOException {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    try (OutputStream out = files.newOutputFile(location).create()) {
      out.write(bytes, 0, length - 1);
      out.write(bytes[length - 1]);
    }
    return bytes;
  }
}
