package io.lakehop.sql.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.Settings;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.junit.jupiter.api.Test;

class SessionOptionsTest {
  private static final Config CONFIG =
      new Config(
          "p",
          "state",
          false,
          List.of(),
          null,
          new Settings(Map.of("table.local-time-zone", "Asia/Tokyo")),
          null,
          List.of(),
          List.of(),
          List.of());

  private static SessionOptions after(boolean streaming, String script) {
    SessionOptions options = SessionOptions.of(CONFIG, streaming);
    for (Script.Statement statement : Script.split(script)) {
      options = options.after(statement);
    }
    return options;
  }

  @Test
  void setTakesQuotedAndBareText() {
    assertThat(after(false, "SET 'a' = 'it''s'; set b=10 s; SET c = x=y").changed())
        .isEqualTo(Map.of("a", "it's", "b", "10 s", "c", "x=y"));
    assertThatThrownBy(() -> after(false, "SET 'a'")).hasMessageContaining("Write SET");
  }

  @Test
  void resetBringsTheConfigsValueBack() {
    assertThat(
            after(false, "SET table.local-time-zone = UTC; RESET table.local-time-zone")
                .toFlink(RuntimeExecutionMode.BATCH)
                .toMap())
        .containsEntry("table.local-time-zone", "Asia/Tokyo");
  }

  @Test
  void aChosenModeWinsOverTheOneThatAStatementNeeds() {
    String mode = "execution.runtime-mode";
    assertThat(after(false, "").hasMode()).isFalse();
    assertThat(after(true, "RESET").toFlink(RuntimeExecutionMode.BATCH).toMap())
        .containsEntry(mode, "streaming");
    assertThat(
            after(true, "SET " + mode + " = batch").toFlink(RuntimeExecutionMode.STREAMING).toMap())
        .containsEntry(mode, "batch");
  }
}
