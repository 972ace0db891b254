package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import org.junit.jupiter.api.Test;

class DemoTest {

  @Test
  void endsVerifiedAndLeavesNoProcessBehind() {
    try (Run demo = new Run(Servers.folder("demo"), List.of("demo", "--keep", "--hive"))) {
      demo.until(() -> demo.out().contains("Up until Ctrl-C"));
      assertThat(demo.out())
          .contains("Orders by day", "Verified: the lake equals MySQL in 3 tables");
      assertThat(demo.out())
          .containsPattern("dt=2025-01-06 +1 +[\\d,]+ +yes")
          .containsPattern("shop.orders +hive .* equal");
      assertThat(demo.err()).containsPattern("[\\d,]+ rows/s");
      List<ProcessHandle> servers = demo.descendants();
      assertThat(servers).hasSizeGreaterThanOrEqualTo(3);

      try (Run status =
          new Run(Servers.folder("demo"), List.of("status", "-c", "lakehop-demo/lakehop.yaml"))) {
        assertThat(status.exits(0).out()).containsPattern("shop.orders +live");
      }
      demo.terminate().exits(0);
      await().atMost(Run.PATIENCE).until(() -> servers.stream().noneMatch(ProcessHandle::isAlive));
    }
  }
}
