package io.lakehop.model.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpkeepConfigTest {
  @TempDir Path folder;

  private UpkeepOptions read(String upkeep) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("lakehop.yaml"),
            "name: a\nlake:\n  hive: {metastore: hms}\n  upkeep: " + upkeep);
    return ConfigReader.read(file, ConfigPart.LAKE).requireLake().upkeep();
  }

  @Test
  void itIsOnUnlessTurnedOffAndALongHistoryMovesTheDefaultErasure() throws IOException {
    assertThat(read("").isOn()).isTrue();
    assertThat(read("Off").isOn()).isFalse();
    assertThat(read("{enabled: false}").overriddenBy(read("true")).isOn()).isTrue();
    assertThat(read("{Keep_History: 1 day}").erasure()).isEqualTo(Duration.ofDays(30));
    assertThat(read("{keep-history: 90d}").erasure()).isEqualTo(Duration.ofDays(180));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{keep-history: 5d, erase-deleted-within: 7d} | at least twice keep-history",
        "{erase-deleted-within: 30s} | at least 8 times lake.commit-interval",
        "{keep-snapshots: 0} | a whole number from 1",
        "{keep-snapshot: 5} | keep-snapshots",
        "{enabled: no, erase-deleted-within: 7d} | nothing is erased",
        "weekly | not true or false"
      })
  void aMistakeIsNamedWithItsLine(String upkeep, String message) {
    assertThatThrownBy(() -> read(upkeep))
        .hasMessageContaining("line 4")
        .hasMessageContaining(message);
  }
}
