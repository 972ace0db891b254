package io.lakehop.cdc.preflight;

import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.lifecycle.Event.ConfigChange;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Where;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.mask.ColumnMasking;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.server.ResumePlan;
import java.util.List;
import java.util.Objects;

/**
 * Works out what a start means for a table of an earlier run, for the job and for {@code check}.
 */
public final class StartFacts {
  private StartFacts() {}

  public static Event.Started of(
      Config config, ControlLog log, ResumePlan resumption, TableState table) {
    boolean missed =
        switch (resumption.kind()) {
          case SAME_PLACE -> false;
          // The position of a definition that the reader had not reached can't be found again.
          case MOVED -> !log.own().resumePoint().orElseThrow().position().hasReached(table.since());
          case LOST -> true;
        };
    return new Event.Started(
        resumption.start().position(),
        resumption.kind() != ResumePlan.Kind.SAME_PLACE,
        missed ? resumption.news() : null,
        configChange(config, log, table.table()));
  }

  /** A table with no stored definition needs a new one, just as after a change of its config. */
  private static ConfigChange configChange(Config config, ControlLog log, TableName table) {
    if (log.traits(table).isEmpty()) {
      return ConfigChange.OTHER;
    }
    List<TableSchema> versions = log.schemas(table);
    TableSchema last = versions.get(versions.size() - 1);
    if (!new ColumnMasking(config).fits(last)) {
      return ConfigChange.COLUMN_RULES;
    }
    Where where = config.optionsFor(table).rows().where();
    boolean filtersAlike =
        Objects.equals(
            where == null ? null : where.text(), log.traits(table).orElseThrow().where());
    return filtersAlike && DefinitionComparison.fitsConfig(last, config)
        ? ConfigChange.NONE
        : ConfigChange.OTHER;
  }
}
