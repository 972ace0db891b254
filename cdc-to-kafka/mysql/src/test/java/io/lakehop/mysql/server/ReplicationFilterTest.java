package io.lakehop.mysql.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicationFilterTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "do_db=a,shop |",
        "do_db=a | replicate_do_db",
        "ignore_db=shop | replicate_ignore_db",
        "ignore_db=shop;do_table=shop.t_1 | replicate_ignore_db",
        "do_table=shop.t_1;wild_ignore_table=shop.% |",
        "do_table=shop.u | replicate_do_table",
        "ignore_table=shop.t_1;wild_do_table=shop.% | replicate_ignore_table",
        "wild_do_table=s%.t\\__ |",
        "wild_do_table=shop.t\\%1 | replicate_wild_do_table",
        "wild_ignore_table=mysql.%,%.t_1 | replicate_wild_ignore_table",
        "wild_ignore_table=mysql.% |"
      })
  void namesTheSettingThatLeavesATableOut(String settings, String excluding) {
    Map<String, String> values =
        Stream.of(settings.split(";"))
            .map(each -> each.split("="))
            .collect(Collectors.toMap(each -> "replicate_" + each[0], each -> each[1]));
    assertThat(
            ReplicationFilter.of(name -> values.getOrDefault(name, ""))
                .excluding(new TableName("shop", "t_1"), false))
        .isEqualTo(Optional.ofNullable(excluding));
  }
}
