package io.lakehop.flink;

import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.error.Problem;
import io.lakehop.model.schema.TableName;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** One of the two Flink jobs, as the {@code lakehop} command and {@code flink run} start it. */
public interface Hop {
  /** The name of the hop's command and of its jar. */
  String name();

  /** The sections of the config that the hop reads. */
  ConfigPart[] parts();

  /** The Flink options that the hop depends on, which nothing may override. */
  Map<String, String> reliedOn(Config config);

  /** Adds the job to an environment that has {@link Jobs#options}. */
  void addTo(StreamExecutionEnvironment job, Config config, boolean untilCaughtUp);

  /**
   * Throws for whatever would stop the whole job, and changes nothing.
   *
   * @return a sentence on each table that would be blocked
   */
  List<String> check(Config config, boolean untilCaughtUp);

  /** A sentence on each table that this hop can't bring up to date. */
  List<String> blockedTables(Config config, ControlLog log);

  /** The sentence on a blocked table, without the control characters that names can hold. */
  static String blocked(TableName table, Problem problem) {
    return (table + " is blocked. " + problem.message()).replaceAll("\\p{Cntrl}", "?");
  }
}
