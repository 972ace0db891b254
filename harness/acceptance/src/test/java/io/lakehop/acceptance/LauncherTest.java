package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The class archives that the launcher has its commands keep. */
class LauncherTest {
  private static final String SAVING = "Saving Java's classes";

  @Test
  void aCommandSavesItsClassesOnceIfJavaCan() {
    try (Mirror mirror = Mirror.of("launched", "CREATE TABLE t (id INT PRIMARY KEY)")) {
      Path cache = mirror.folder.resolve("a cache");
      Run unshared = check(mirror, cache, "-Xshare:off");
      assertThat(unshared.err()).doesNotContain(SAVING);

      Run first = check(mirror, cache, "");
      assertThat(first.err()).contains(SAVING);
      assertThat(first.out()).isEqualTo(unshared.out());
      assertThat(cache).isDirectoryRecursivelyContaining("glob:**/check.*.jsa");

      Run later = check(mirror, cache, "-Xshare:on");
      assertThat(later.err()).doesNotContain(SAVING);
      assertThat(later.out()).isEqualTo(unshared.out());
    }
  }

  /**
   * The launcher does not look into {@code JAVA_TOOL_OPTIONS}, which thus stands for another Java.
   */
  private static Run check(Mirror mirror, Path cache, String sharing) {
    return new Run(
            Servers.HOME.resolve("lakehop"),
            mirror.folder,
            List.of("check", "--json"),
            Map.of("LAKEHOP_CACHE", cache.toString(), "JAVA_TOOL_OPTIONS", sharing))
        .exits(0);
  }
}
