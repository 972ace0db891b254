package io.lakehop.sql.session;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeTravelTest {
  private static void check(String time) {
    TimeTravel.checkSpelling(
        Script.split("SELECT * FROM a JOIN t FOR SYSTEM_TIME AS OF " + time).get(0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TIMESTAMP '2025-01-06 12:00:00'",
        "a.proc_time AS r ON TRUE",
        "`a`.`time` r ON TRUE",
        "current_at ON TRUE"
      })
  void aLiteralOrAJoinsColumnPasses(String time) {
    assertThatCode(() -> check(time)).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CURRENT_TIMESTAMP",
        "localtimestamp",
        "NOW()",
        "INTERVAL '-1' DAY + CURRENT_TIMESTAMP",
        "DATE '2025-01-06'",
        "TIMESTAMP '2025-01-06 12:00:00' - INTERVAL '1' DAY",
        "a.at - INTERVAL '1' DAY",
        "TO_TIMESTAMP('2025-01-06')"
      })
  void aComputedTimeIsRefused(String time) {
    assertThatThrownBy(() -> check(time)).hasMessageContaining("a time that is written out");
  }
}
