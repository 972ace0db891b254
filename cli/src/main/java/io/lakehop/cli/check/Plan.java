package io.lakehop.cli.check;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.LakehopException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run would find and do, as far as the config's sections let us see. Making it changes
 * nothing, and throws for whatever would stop the whole run.
 */
public record Plan(
    List<String> findings, List<Table> tables, @JsonIgnore List<String> configMistakes) {

  /** One table's part. */
  public record Table(
      String table,
      long rowsEstimated,
      List<String> key,
      String topic,
      @Nullable String lakeTable,
      List<String> partitionBy,
      String action,
      List<String> notes,
      @Nullable String problem) {}

  public static Plan make(Config config) {
    return new Planner(config).plan();
  }

  /** A mistake in the config is mended sooner than a table is loaded twice. */
  public void refuseConfigMistakes() {
    if (!configMistakes.isEmpty()) {
      throw LakehopException.usage(configMistakes.get(0));
    }
  }
}
