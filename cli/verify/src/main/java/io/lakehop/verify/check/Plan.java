package io.lakehop.verify.check;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.lakehop.lake.table.StreamSample;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a run would find and do, as far as the config's sections let us see. Making a plan changes
 * nothing.
 *
 * @param kafkaNeeds null unless Lakehop may not create topics, or Kafka refused us
 * @param kafkaRefusal why no table could be planned: a missing right, or the control topic
 * @param unusableServers a sentence on each of several servers that can't be read
 */
public record Plan(
    List<String> findings,
    List<Table> tables,
    @Nullable KafkaNeeds kafkaNeeds,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> unusableServers,
    @JsonIgnore List<String> configMistakes,
    @JsonIgnore @Nullable LakehopException kafkaRefusal) {

  /**
   * The plan for one MySQL table, stream or derived table.
   *
   * @param concealed by column: exclude, hash or null
   * @param sample null unless the table is a stream whose records were read
   */
  public record Table(
      String table,
      String mode,
      long rowsEstimated,
      List<String> key,
      Map<String, String> concealed,
      String topic,
      List<LakeTable> lakeTables,
      String action,
      List<String> notes,
      @Nullable String problem,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StreamSample sample) {}

  public boolean hasProblems() {
    return !unusableServers.isEmpty() || tables.stream().anyMatch(table -> table.problem != null);
  }

  /** Where a table goes in one target. */
  public record LakeTable(String target, String name, List<String> partitionBy) {}

  /** Makes a plan, and throws for whatever would stop the whole run. */
  public static Plan make(Config config) {
    Plan plan = makeDespiteKafka(config);
    plan.throwKafkaRefusal();
    return plan;
  }

  /**
   * Like {@link #make}, for a run that is about to start. A server that hides changes is left for
   * the job to refuse, since the job must record that.
   */
  public static Plan forRun(Config config) {
    Plan plan = new Planner(config, true).plan();
    plan.throwKafkaRefusal();
    return plan;
  }

  /**
   * Like {@link #make}, but keeps Kafka's refusal, so that what Kafka lacks can be printed first.
   */
  public static Plan makeDespiteKafka(Config config) {
    return new Planner(config, false).plan();
  }

  public void throwKafkaRefusal() {
    if (kafkaRefusal != null) {
      throw kafkaRefusal;
    }
  }

  /** Throws for a mistake in a new table's settings, which is cheaper to mend before the load. */
  public void refuseConfigMistakes() {
    if (!configMistakes.isEmpty()) {
      throw LakehopException.usage(configMistakes.get(0));
    }
  }
}
