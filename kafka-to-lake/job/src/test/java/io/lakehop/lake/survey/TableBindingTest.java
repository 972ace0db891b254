package io.lakehop.lake.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.lake.decode.Decoding;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TopicSurvey;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableBindingTest {
  /** Each lake table, with the records that it takes or the code of its problem. */
  private static String bind(String name, String more, String tables) {
    StreamConfig entry =
        Decoding.read(
            "streams: {'%s': {topic: t, format: canal-json, mode: mirror, %s}}"
                .formatted(name, more));
    List<TopicSurvey.Sighting> found =
        Stream.of(tables.split(" "))
            .map(
                table ->
                    new TopicSurvey.Sighting(
                        new TableName(table.split("\\.")[0], table.split("\\.")[1]), List.of(0L)))
            .toList();
    TopicSurvey survey =
        new TopicSurvey("t", "id", entry.format(), List.of(9L), found, false, null);
    return new TableBinding(
            entry, List.of(survey), Map.of(), true, new TableName("crm", "taken")::equals)
        .tables().stream()
            .map(
                table ->
                    table.table()
                        + "="
                        + (table.problem() == null
                            ? table.source().table()
                            : table.problem().code()))
            .collect(Collectors.joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      shop.a     | ''                     | crm.a shop.a  | shop.a=shop.a
      lake.a     | ''                     | shop.a shop.b | lake.a=shop.a
      shop.a     | ''                     | shop.b        | shop.a=BAD_SETTINGS
      shop.a     | ''                     | crm.a shop.b  | shop.a=BAD_SETTINGS
      shop.taken | ''                     | crm.taken     | shop.taken=BAD_SETTINGS
      lake.a     | 'source-table: s_*.a'  | crm.a         | lake.a=s_*.a
      shop.*     | ''                     | crm.a shop.b  | shop.b=shop.b
      lake.*     | ''                     | crm.a shop.b  | lake.a=crm.a lake.b=shop.b
      lake.*     | ''                     | crm.a shop.a  | lake.a=BAD_SETTINGS
      *.*        | ''                     | crm.a shop.a  | crm.a=crm.a shop.a=shop.a
      """)
  void aNameTakesOnlyRecordsThatAreSurelyItsOwn(
      String name, String more, String tables, String bound) {
    assertThat(bind(name, more, tables)).isEqualTo(bound);
  }
}
