package io.lakehop.verify.check;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.StreamRanges;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.survey.StreamSurvey;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.StreamSample;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StartPoint;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.state.StreamStart;
import io.lakehop.model.text.Output;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Plan} that is about streams. Before a run it reads no sample, and leaves
 * finding a glob's tables to the job.
 */
record StreamPlanner(Config config, ControlLog log, LakeChecks lake, boolean startsJob) {
  private static final Duration LONGEST_SURVEY = Duration.ofSeconds(20);
  private static final Duration SURVEY_BEFORE_RUN = Duration.ofSeconds(1);

  List<Plan.Table> plan(Set<String> mysqlTables, List<String> findings) {
    if (config.streams().isEmpty()) {
      return List.of();
    }
    KafkaClients clients = new KafkaClients(config);
    try (Admin admin = clients.admin();
        StreamSurvey survey = new StreamSurvey(config, clients, admin, log, unsaved -> {})) {
      StreamRanges ranges = StreamRanges.ifServed(clients, admin);
      if (!survey.advance(ranges, startsJob ? SURVEY_BEFORE_RUN : LONGEST_SURVEY) && !startsJob) {
        findings.add(
            "The streams' topics were not read to their ends, so a run may find more tables.");
      }
      List<Plan.Table> tables = new ArrayList<>();
      for (StreamConfig stream : log.streams(config)) {
        boolean isSpelledOut = config.stream(stream.table()).isPresent();
        if (!mysqlTables.contains(stream.table().toString())) {
          if (isSpelledOut || !startsJob) {
            tables.add(plan(stream, survey, ranges, admin));
          }
        } else if (isSpelledOut) {
          throw LakehopException.usage(
              "streams: %s is also a MySQL table of this pipeline. Give the stream another name."
                  .formatted(stream.table()));
        }
      }
      return tables;
    }
  }

  private Plan.Table plan(
      StreamConfig stream, StreamSurvey survey, StreamRanges ranges, Admin admin) {
    LakeChecks.Findings inLake = new LakeChecks.Findings();
    TopicRange range = null;
    SourceTopic.Events source = null;
    StreamSample sample = null;
    Problem problem = null;
    try {
      range = rangeOf(stream, survey, ranges, inLake);
      SourceTopic.Events found = SourceTopic.Events.of(stream, range);
      source =
          (SourceTopic.Events)
              lake.shaped(found, Target.of(config.storesFor(stream.options()).get(0)));
      lake.check(
          found,
          Offsets.between(range.oldest(), range.ends()),
          !stream.followsRecords() || log.lakeStates(stream.table()).isEmpty(),
          inLake);
      if (!inLake.exists && log.streamStart(stream.table()).isEmpty()) {
        range.resolve(new KafkaClients(config), admin, stream.start(), List.of());
      }
      sample = startsJob ? null : StreamSample.of(config, source);
      if (sample != null
          && sample.firstProblem() != null
          && !inLake.exists
          && stream.onError() == StreamConfig.OnError.BLOCK
          && stream.start() instanceof StartPoint.Earliest) {
        problem =
            new Problem(
                ProblemCode.BAD_RECORD,
                sample.firstProblem()
                    + " Mend the stream's format or columns, or set `on-error: dead-letter`.");
      }
    } catch (TableProblem found) {
      problem = found.problem();
    }
    boolean waits = problem != null && problem.code() == ProblemCode.NOT_LIVE;
    return new Plan.Table(
        stream.table().toString(),
        stream.landing().title(),
        range == null ? 0 : Offsets.between(range.oldest(), range.ends()),
        source == null ? List.of() : source.shape().key(),
        Map.of(),
        range != null
            ? range.topic()
            : stream.isPattern() ? "/" + stream.topic() + "/" : stream.topic(),
        inLake.lakeTables,
        waits
            ? "wait for rows"
            : problem != null ? "be blocked" : inLake.exists ? "resume" : "load",
        problem == null ? notesOn(stream, inLake, sample) : List.of(),
        problem == null || waits ? null : problem.message(),
        sample);
  }

  /**
   * Throws if there is nothing to read yet. The settings are checked all the same, as far as they
   * can be.
   */
  private TopicRange rangeOf(
      StreamConfig stream, StreamSurvey survey, StreamRanges ranges, LakeChecks.Findings inLake) {
    Optional<Problem> unclear = log.problem(stream).or(() -> survey.problemOf(stream));
    if (unclear.isPresent()) {
      throw new TableProblem(unclear.get());
    }
    if (!stream.isReady() && survey.hasTopics(stream)) {
      throw new TableProblem(ProblemCode.NOT_LIVE, "No table was found yet.");
    }
    Optional<TopicRange> range = ranges.of(stream);
    if (range.isEmpty() && !stream.isSurveyed()) {
      lake.check(SourceTopic.Events.unread(stream), 0, true, inLake);
    }
    return range.orElseThrow(() -> new TableProblem(ProblemCode.LOST_TOPIC, stream.missingTopic()));
  }

  private List<String> notesOn(
      StreamConfig stream, LakeChecks.Findings inLake, @Nullable StreamSample sample) {
    List<String> notes = new ArrayList<>(inLake.notes);
    log.lakeStates(stream.table()).stream()
        .filter(last -> !last.generation().isEmpty())
        .flatMap(last -> last.explanation().stream())
        .forEach(last -> notes.add("The last run blocked it: " + last.message()));
    String began =
        log.streamStart(stream.table())
            .map(StreamStart::start)
            .orElse(new StartPoint.Earliest().toString());
    if (inLake.exists && !began.equals(stream.start().toString())) {
      notes.add(
          "Its table began at %s, and `start` counts only for a new one. To add earlier records, run %s."
              .formatted(began, stream.table().command("replay", "--from " + stream.start())));
    }
    if (sample != null && sample.firstProblem() != null) {
      notes.add(
          "%d of its first %s can't be applied. %s"
              .formatted(
                  sample.badRecords(),
                  Output.count(sample.records(), "record"),
                  sample.firstProblem()));
    }
    if (sample != null && !sample.emptyColumns().isEmpty()) {
      notes.add(
          "Its first records have no value for "
              + String.join(", ", sample.emptyColumns())
              + ". Check the spelling under `columns`.");
    }
    if (stream.format().isDebezium()) {
      notes.add(
          "Debezium's converters send a column's default in place of NULL, unless they have replace.null.with.default=false or, for Avro, ignore.default.for.nullables=true. No record shows that, so check the connector.");
    }
    return notes;
  }
}
