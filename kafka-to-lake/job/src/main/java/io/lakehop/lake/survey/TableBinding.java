package io.lakehop.lake.survey;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamSource;
import io.lakehop.model.config.TableGlob;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.StreamTable;
import io.lakehop.model.state.TopicSurvey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which lake tables an entry under {@code streams} has, from the surveys of its topics.
 * What it has decided for a table stays.
 *
 * @param surveys of the entry's topics, in name order. Those of a format that names no table have
 *     one sighting with no name
 * @param earlier the entry's tables so far
 * @param isWhole whether the topics were read far enough to tell what they don't hold
 * @param isAnothers whether another entry has a name
 */
record TableBinding(
    StreamConfig entry,
    List<TopicSurvey> surveys,
    Map<TableName, StreamTable> earlier,
    boolean isWhole,
    Predicate<TableName> isAnothers) {
  /** A table in a topic. */
  private record Found(TopicSurvey topic, TopicSurvey.Sighting table) {}

  List<StreamTable> tables() {
    if (surveys.isEmpty()) {
      return earlier.values().stream()
          .map(
              table ->
                  bound(
                      table.table(),
                      List.of(),
                      table.source().table(),
                      table.source().isAlone(),
                      table.problem()))
          .toList();
    }
    return entry.isGlob() ? ofGlob() : ofName().stream().toList();
  }

  private Stream<Found> found() {
    return surveys.stream()
        .flatMap(topic -> topic.tables().stream().map(table -> new Found(topic, table)));
  }

  private List<TableName> names() {
    return found()
        .map(each -> each.table.name())
        .filter(Objects::nonNull)
        .distinct()
        .sorted()
        .toList();
  }

  private static TableGlob only(TableName table) {
    return new TableGlob(table.database(), table.table());
  }

  /**
   * Whether the records of an entry that is one table are known, so that its topics need no survey.
   */
  static boolean isSettled(StreamConfig entry, @Nullable StreamTable earlier) {
    return !entry.format().isCdc()
        || (!entry.isGlob()
            && (entry.sourceTable() != null || (earlier != null && earlier.problem() == null)));
  }

  private Optional<StreamTable> ofName() {
    TableName own = entry.table();
    List<Found> all =
        surveys.stream()
            .map(topic -> new Found(topic, new TopicSurvey.Sighting(null, List.of())))
            .toList();
    StreamTable last = earlier.get(own);
    if (isSettled(entry, last)) {
      return Optional.of(
          last == null
              ? bound(own, all, entry.sourceTable(), false, null)
              : bound(own, all, last.source().table(), last.source().isAlone(), null));
    }
    List<TableName> names = names();
    if (names.contains(own)) {
      return Optional.of(bound(own, all, only(own), false, null));
    }
    if (!isWhole) {
      return Optional.empty();
    }
    List<TableName> alike =
        names.stream().filter(name -> name.table().equalsIgnoreCase(own.table())).toList();
    if (names.size() == 1 && found().allMatch(each -> each.topic.isOfOneTable())) {
      return Optional.of(bound(own, all, only(names.get(0)), true, null));
    }
    // A table of the stream's own name may only be yet to get its first row.
    if (alike.size() == 1
        && !isAnothers.test(alike.get(0))
        && names.stream()
            .noneMatch(name -> name.database().equals(own.database()) && !alike.contains(name))) {
      return Optional.of(bound(own, all, only(alike.get(0)), false, null));
    }
    if (names.isEmpty()
        && (found().findAny().isPresent()
            || surveys.stream().anyMatch(topic -> topic.unreadable() != null))) {
      return Optional.of(
          bound(own, all, only(own), true, found().findAny().isPresent() ? null : unreadable()));
    }
    return Optional.of(
        bound(
            own,
            all,
            only(own),
            false,
            names.isEmpty()
                ? new Problem(
                    ProblemCode.NOT_LIVE,
                    "Its topic has no row yet. It goes on with the first one.")
                : new Problem(
                    ProblemCode.BAD_SETTINGS,
                    "Its records are of %s, and none is of its own name yet. Name one table, or a glob of some whose keys never collide, as `source-table`. Or name the stream DATABASE.* for a table for each."
                        .formatted(listOf(names)))));
  }

  private Problem unreadable() {
    return new Problem(
        ProblemCode.BAD_RECORD,
        surveys.stream()
                .map(TopicSurvey::unreadable)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow()
            + " Mend the stream's format, and restart. `lakehop init --topic` recognizes it.");
  }

  private static String listOf(List<?> names) {
    return names.stream().limit(5).map(Object::toString).collect(Collectors.joining(", "))
        + (names.size() > 5 ? " and more" : "");
  }

  private List<StreamTable> ofGlob() {
    Optional<Boolean> selects = selectsDatabase();
    if (selects.isEmpty()) {
      return List.of();
    }
    Map<TableName, List<Found>> byName = new TreeMap<>();
    found()
        .forEach(
            each ->
                lakeName(each, selects.get())
                    .ifPresent(
                        name -> byName.computeIfAbsent(name, none -> new ArrayList<>()).add(each)));
    earlier.values().stream()
        .filter(table -> table.problem() == null)
        .forEach(table -> byName.putIfAbsent(table.table(), List.of()));
    Map<TableName, StreamTable> tables = new TreeMap<>();
    byName.forEach((name, some) -> tables.put(name, ofSightings(name, some)));
    for (TopicSurvey topic : surveys) {
      boolean isFull = topic.tables().size() > TopicSurveyor.MOST_TABLES;
      if (isFull || (topic.tables().isEmpty() && topic.unreadable() != null)) {
        TableName name = nameOfTopic(topic.topic());
        tables.putIfAbsent(
            name,
            bound(
                name,
                List.of(new Found(topic, new TopicSurvey.Sighting(null, List.of()))),
                only(name),
                true,
                isFull
                    ? new Problem(
                        ProblemCode.BAD_SETTINGS,
                        "Topic %s holds over %d tables, and the later ones are not read. Spread them over more topics."
                            .formatted(topic.topic(), TopicSurveyor.MOST_TABLES))
                    : new Problem(
                        ProblemCode.BAD_RECORD,
                        topic.unreadable()
                            + " Mend the stream's format, or leave the topic out of its pattern, and restart.")));
      }
    }
    return List.copyOf(tables.values());
  }

  private StreamTable ofSightings(TableName name, List<Found> some) {
    StreamTable last = earlier.get(name);
    List<Object> origins =
        some.stream()
            .<Object>map(
                each ->
                    each.table.name() == null ? "topic " + each.topic.topic() : each.table.name())
            .distinct()
            .toList();
    TableGlob table =
        last != null && last.problem() == null
            ? last.source().table()
            : !entry.format().isCdc()
                ? null
                : only(requireNonNullElse(some.get(0).table.name(), name));
    boolean collides =
        origins.size() > 1
            || (table != null
                && origins.stream()
                    .anyMatch(
                        origin -> origin instanceof TableName other && !table.matches(other)));
    return bound(
        name,
        some,
        table,
        false,
        !collides
            ? null
            : new Problem(
                ProblemCode.BAD_SETTINGS,
                "Its name would be that of several tables (%s). Name the stream *.* to keep their databases, or choose some with `source-table` or `topic-pattern`, and restart."
                    .formatted(listOf(origins))));
  }

  /**
   * Whether the glob's database picks among the records' databases, rather than naming the lake's.
   * Empty if it is too early to tell.
   */
  private Optional<Boolean> selectsDatabase() {
    String database = entry.table().database();
    if (hasWildcard(database) || entry.sourceTable() != null || !entry.format().isCdc()) {
      return Optional.of(hasWildcard(database));
    }
    return earlier.values().stream()
        .filter(table -> table.problem() == null)
        .flatMap(table -> Stream.ofNullable(table.source().table()))
        .map(table -> table.database().equals(database))
        .findFirst()
        .or(
            () ->
                names().stream().anyMatch(name -> name.database().equals(database))
                    ? Optional.of(true)
                    : isWhole ? Optional.of(false) : Optional.empty());
  }

  private static boolean hasWildcard(String text) {
    return text.contains("*") || text.contains("?");
  }

  private Optional<TableName> lakeName(Found found, boolean selectsDatabase) {
    TableName named = found.table.name();
    TableGlob wanted = entry.sourceTable();
    if (named != null && wanted != null && !wanted.matches(named)) {
      return Optional.empty();
    }
    return Optional.of(
            named == null
                ? nameOfTopic(found.topic.topic())
                : selectsDatabase ? named : new TableName(entry.table().database(), named.table()))
        .filter(entry.glob()::matches);
  }

  private TableName nameOfTopic(String topic) {
    String database = entry.table().database();
    return new TableName(
        hasWildcard(database) ? "topics" : database, topic.replaceAll("[.-]", "_"));
  }

  /** A pattern's partitions keep their places, since a table's offsets are stored by those. */
  private StreamTable bound(
      TableName name,
      List<Found> topics,
      @Nullable TableGlob table,
      boolean isAlone,
      @Nullable Problem problem) {
    StreamTable last = earlier.get(name);
    List<StreamSource.Partition> partitions = new ArrayList<>();
    List<Long> first = new ArrayList<>();
    if (last != null && (entry.isPattern() || topics.isEmpty())) {
      Set<String> ids = surveys.stream().map(TopicSurvey::topicId).collect(Collectors.toSet());
      last.source()
          .partitions()
          .forEach(
              each ->
                  partitions.add(
                      new StreamSource.Partition(
                          each.topic(),
                          each.topicId(),
                          each.number(),
                          !ids.contains(each.topicId()))));
      first.addAll(last.source().firstOffsets());
    }
    Set<StreamSource.Partition> known = new HashSet<>(partitions);
    for (Found each : topics) {
      for (int number = 0; number < each.topic.offsets().size(); number++) {
        StreamSource.Partition partition =
            new StreamSource.Partition(each.topic.topic(), each.topic.topicId(), number, false);
        if (known.add(partition)) {
          partitions.add(partition);
          first.add(Offsets.of(each.table.offsets(), number));
        }
      }
    }
    return new StreamTable(
        name,
        entry.identity(),
        new StreamSource(List.copyOf(partitions), List.copyOf(first), table, isAlone),
        problem);
  }
}
