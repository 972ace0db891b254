package io.lakehop.model.state;

import io.lakehop.model.config.StreamFormat;
import io.lakehop.model.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tables that hop 2 has found in a topic that others write.
 *
 * @param syntax the format in which it was read
 * @param offsets how far it was read
 * @param isOfOneTable whether the topic is taken to hold one table, so that it is read no further
 * @param unreadable why a record of an unknown table could not be read, if there was one
 */
public record TopicSurvey(
    String topic,
    String topicId,
    StreamFormat syntax,
    List<Long> offsets,
    List<Sighting> tables,
    boolean isOfOneTable,
    @Nullable String unreadable)
    implements ControlRecord {
  public TopicSurvey at(List<Long> other) {
    return new TopicSurvey(topic, topicId, syntax, other, tables, isOfOneTable, unreadable);
  }

  /**
   * A table that has rows in the topic, none of them below these offsets.
   *
   * @param name null for records that name no table
   */
  public record Sighting(@Nullable TableName name, List<Long> offsets) {}
}
