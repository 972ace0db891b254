package io.lakehop.cdc.index;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowIndexTest {
  private static final long WEEK = Duration.ofDays(8).toMillis();
  private static final RowIndex.Contents CONTENTS =
      new RowIndex.Contents("g", List.of(0L), List.of(), "t", List.of(7L), 1);

  @TempDir Path folder;

  /** A value starts with its term. */
  private static IndexEntry entry(String key, String value) {
    return value == null
        ? new IndexEntry(bytes(key), 1, null, List.of())
        : new IndexEntry(bytes(key), 1, bytes(value), List.of(bytes(value.split(" ")[0])));
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  private static String text(byte[] bytes) {
    return new String(bytes, UTF_8);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void itAnswersLikeAMapThroughMergesCompactionsAndCrashes(long seed) throws IOException {
    Random random = new Random(seed);
    Map<String, String> rows = new HashMap<>();
    Map<String, String> saved = null;
    RowIndex index = RowIndex.create(folder, 0);
    long now = 0;
    for (int step = 0; step < 6_000; step++) {
      index.keepOnHeap(40);
      String key = "{" + random.nextInt(1_500);
      String term = "t" + random.nextInt(random.nextBoolean() ? 3 : 200);
      int choice = random.nextInt(1_000);
      if (choice < 780) {
        String value =
            choice < 80
                ? null
                : term + " " + "x".repeat(choice == 100 ? 40_000 : random.nextInt(300));
        index.put(entry(key, value));
        rows.compute(key, (same, old) -> value);
      } else if (choice < 900) {
        assertThat(
                Optional.ofNullable(index.get(bytes(key)))
                    .map(found -> text(found.value()))
                    .orElse(null))
            .isEqualTo(rows.get(key));
      } else if (choice < 940) {
        moveAll(index, rows, term, "t" + random.nextInt(200));
      } else if (choice < 985) {
        now += choice == 940 ? WEEK : 0;
        index.maintain(now);
      } else if (choice < 993) {
        index.save(CONTENTS);
        saved = new HashMap<>(rows);
      } else if (choice < 997 && saved != null) {
        index.close();
        index = RowIndex.open(folder);
        rows = new HashMap<>(saved);
      } else {
        assertThat(scanned(index)).isEqualTo(rows);
      }
    }
    assertThat(scanned(index)).isEqualTo(rows);
    index.close();
  }

  /** Gives all rows of a term another, which may be the same, as a cascade does. */
  private static void moveAll(RowIndex index, Map<String, String> rows, String from, String to) {
    List<String> expected =
        rows.keySet().stream().filter(key -> rows.get(key).startsWith(from + " ")).toList();
    List<String> found = new ArrayList<>();
    index.takeEachWith(
        bytes(from),
        row -> {
          index.put(entry(text(row.key()), to + " moved"));
          return found.add(text(row.key()));
        });
    assertThat(found).containsExactlyInAnyOrderElementsOf(expected);
    expected.forEach(key -> rows.put(key, to + " moved"));
  }

  private static Map<String, String> scanned(RowIndex index) {
    Map<String, String> rows = new HashMap<>();
    try (RowIndex.Scan scan = index.scan()) {
      assertThat(
              scan.next(
                  Integer.MAX_VALUE,
                  any -> true,
                  row -> assertThat(rows.put(text(row.key()), text(row.value()))).isNull()))
          .isFalse();
    }
    return rows;
  }

  @Test
  void aDeletedValueLeavesTheDiskAfterAWeek() throws IOException {
    try (RowIndex index = RowIndex.create(folder, 0)) {
      index.put(entry("{1", "t secret"));
      index.put(entry("{2", "t kept"));
      index.save(CONTENTS);
      index.put(entry("{1", null));
      assertThat(index.maintain(WEEK / 2)).isFalse();
      assertThat(onDisk()).contains("secret");
      index.maintain(WEEK);
      index.save(CONTENTS);
    }
    assertThat(onDisk()).contains("kept").doesNotContain("secret");
  }

  private String onDisk() throws IOException {
    StringBuilder all = new StringBuilder();
    for (Path file : files(".log")) {
      all.append(Files.readString(file, ISO_8859_1));
    }
    return all.toString();
  }

  private List<Path> files(String ending) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }

  @Test
  void aDamagedFileGivesNoRowAndIsNotOpenedAgain() throws IOException {
    try (RowIndex index = RowIndex.create(folder, 0)) {
      index.put(entry("{1", "t one"));
      index.save(CONTENTS);
    }
    assertThat(RowIndex.contentsOf(folder)).contains(CONTENTS);
    Path log = files(".log").get(0);
    Files.writeString(log, Files.readString(log, ISO_8859_1).replace("one", "two"), ISO_8859_1);
    try (RowIndex index = RowIndex.open(folder)) {
      assertThatThrownBy(() -> index.get(bytes("{1"))).hasMessageContaining("checksum");
    }
    assertThat(RowIndex.contentsOf(folder)).isEmpty();
  }

  @Test
  void aFileThatWasCutShortIsNotOpened() throws IOException {
    try (RowIndex index = RowIndex.create(folder, 0)) {
      index.put(entry("{1", "t one"));
      index.save(CONTENTS);
    }
    Files.write(files(".run").get(0), new byte[0]);
    assertThatThrownBy(() -> RowIndex.open(folder)).hasMessageContaining("another length");
  }
}
