package io.lakehop.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CacheTest {
  @TempDir Path root;

  @Test
  void discardsWhatAnInterruptedFillLeft() throws IOException {
    Cache cache = new Cache(root);
    Cache.Filler interrupted =
        (entry, scratch) -> {
          Files.createFile(entry.resolve("half"));
          throw new IOException("cut off");
        };
    assertThatThrownBy(() -> cache.get("server", interrupted)).hasMessage("cut off");

    Path filled = cache.get("server", (entry, scratch) -> Files.createFile(entry.resolve("whole")));

    assertThat(filled.toFile().list()).containsExactly("whole");
  }

  @Test
  void fillsOnceForCallersWhoComeTogether() throws Exception {
    AtomicInteger fills = new AtomicInteger();
    Callable<Path> caller =
        () -> new Cache(root).get("server", (entry, scratch) -> fills.incrementAndGet());
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Path> entry : threads.invokeAll(Collections.nCopies(8, caller))) {
        assertThat(entry.get()).isDirectory();
      }
    } finally {
      threads.shutdown();
    }

    assertThat(fills).hasValue(1);
  }
}
