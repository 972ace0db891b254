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

  /** The part of one MySQL table or stream. */
  public record Table(
      String table,
      String mode,
      long rowsEstimated,
      List<String> key,
      String topic,
      List<LakeTable> lakeTables,
      String action,
      List<String> notes,
      @Nullable String problem) {}

  /** Where a table goes in one target. */
  public record LakeTable(String target, String name, List<String> partitionBy) {}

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
