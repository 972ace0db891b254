package io.lakehop.acceptance;

import io.lakehop.kafka.control.ControlLog;
import io.lakehop.lake.table.Attempt;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.TableState;
import java.util.List;
import java.util.Map;

/** Tells from the control topic how far each hop has come. */
record Progress(ControlLog log) {

  boolean isMerged(TableName merged, Config config) {
    return log.merges().waiting(config, merged).stream()
            .allMatch(shard -> log.problem(shard).isPresent())
        && log.merges()
            .lastCut(config, merged)
            .filter(cut -> isApplied(cut.tables().get(merged), config))
            .isPresent();
  }

  boolean isApplied(TableState state, Config config) {
    if (state.feed() == null || state.isAbandoned()) {
      return true;
    }
    List<LakeState> reports = log.lakeStates(state);
    return reports.size()
            == config.targetsFor(config.optionsFor(state.table()), state.feed().mode()).size()
        && reports.stream()
            .allMatch(
                lake ->
                    (lake.problem() != null
                            && !Attempt.mayPassSoon(lake.problem())
                            && lake.problem().code() != ProblemCode.CALL_HUNG)
                        || lake.shows(state.feed())
                        || !state.feed().loaded());
  }

  boolean isCaptured(Map<String, BinlogPosition> ends) {
    return ends.entrySet().stream()
            .allMatch(
                end ->
                    log.server(end.getKey())
                        .mark()
                        .filter(mark -> mark.position().hasReached(end.getValue()))
                        .isPresent())
        && log.openRequests().isEmpty()
        && log.tables().stream()
            .noneMatch(
                state ->
                    state.read() != null
                        || state.unconfirmedSince() != null
                        || state.uncheckedKeys() != null
                        || state.owed() != null);
  }
}
