package io.lakehop.lake.consume;

import io.lakehop.kafka.control.KeptCuts;
import io.lakehop.kafka.control.ServerState;
import io.lakehop.lake.table.Destinations;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Store;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.LakeProgress;
import io.lakehop.model.state.TableState;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;

/**
 * Follows the cuts of each server and each merged table, and reports how far the lake has come. Not
 * thread-safe.
 */
final class PipelineCuts {
  private static final Duration TOPIC_CHECKS = Duration.ofSeconds(5);

  private final MergedRoute.Context context;
  private final Admin admin;
  private final boolean bounded;
  private final Map<ServerState, Routes> routes = new HashMap<>();
  private final Map<TableName, MergedRoute> merged = new TreeMap<>();
  private final Map<ServerState, LakeProgress> progress = new HashMap<>();
  private Set<String> missingTopics = Set.of();
  private Set<String> lostTopics = Set.of();
  private long topicsCheckedAt;

  /** A server at its latest cut. */
  record Latest(ServerState server, Cut cut, Routes routes) {}

  PipelineCuts(MergedRoute.Context context, Admin admin, boolean bounded) {
    this.context = context;
    this.admin = admin;
    this.bounded = bounded;
    forget();
  }

  /** Has all routes begin again at the latest cuts. */
  void forget() {
    routes.keySet().forEach(server -> server.onCut(ignored -> {}));
    routes.clear();
    context
        .config()
        .mergedTables()
        .forEach(table -> merged.put(table, new MergedRoute(context, table)));
  }

  /**
   * The servers that have a cut. A bounded run keeps to their first.
   *
   * @param restart takes each table that must begin again, as after a gap in its server's marks
   */
  List<Latest> servers(Consumer<TableName> restart) {
    List<Latest> all = new ArrayList<>();
    for (ServerState server : context.log().allServers()) {
      Routes known = routes.get(server);
      Cut newest = known != null && known.last().isPresent() ? null : server.lastCut().orElse(null);
      if (newest != null) {
        newest.tables().keySet().forEach(restart);
        begin(server, newest, known == null);
      }
      Optional.ofNullable(routes.get(server))
          .ifPresent(own -> own.last().ifPresent(cut -> all.add(new Latest(server, cut, own))));
    }
    return all;
  }

  private void begin(ServerState server, Cut first, boolean isNew) {
    Routes own =
        new Routes(
            context.config().requireLake().tags(),
            (since, before, each) ->
                KeptCuts.read(
                    context.clients(),
                    server.name(),
                    since,
                    before,
                    cut -> each.accept(withoutShards(cut))),
            InstantSource.system());
    own.beginAt(withoutShards(first));
    routes.put(server, own);
    if (isNew) {
      merged.values().forEach(table -> table.add(server, first));
    }
    if (!bounded) {
      server.onCut(
          cut -> {
            own.follow(withoutShards(cut));
            merged.values().forEach(table -> table.add(server, cut));
          });
    }
  }

  private Cut withoutShards(Cut cut) {
    if (merged.isEmpty()) {
      return cut;
    }
    Map<TableName, TableState> tables = new HashMap<>(cut.tables());
    tables.keySet().removeIf(table -> context.config().mergeOf(table).isPresent());
    return new Cut(cut.mark(), cut.writtenAt(), tables);
  }

  /** The merged tables that have a shard, as of the last call of {@link #servers}. */
  List<MergedRoute.Latest> merged(Consumer<TableName> restart) {
    checkTopics();
    List<MergedRoute.Latest> all = new ArrayList<>();
    merged.forEach(
        (table, route) -> {
          route
              .advance(
                  lostTopics.isEmpty()
                      ? lostTopics
                      : route.topicIds().filter(lostTopics::contains).collect(Collectors.toSet()))
              .ifPresent(all::add);
          if (route.takeRestart()) {
            restart.accept(table);
          }
        });
    return all;
  }

  /**
   * A topic counts as lost the second time that it is missing, since brokers hear of new ones late.
   */
  private void checkTopics() {
    long now = System.currentTimeMillis();
    if (!merged.isEmpty() && now - topicsCheckedAt > TOPIC_CHECKS.toMillis()) {
      topicsCheckedAt = now;
      Set<String> present = context.clients().allTopicIds(admin);
      Set<String> missing =
          merged.values().stream()
              .flatMap(MergedRoute::topicIds)
              .filter(id -> !present.contains(id))
              .collect(Collectors.toSet());
      lostTopics = missing.stream().filter(missingTopics::contains).collect(Collectors.toSet());
      missingTopics = missing;
    }
  }

  /**
   * Reports a server's progress. That must come before the readers get their steps, so that no
   * snapshot has a later cut than the report. A lone server's cuts are also those of the merged
   * tables.
   *
   * @param commits whether a table is about to commit
   */
  void reportProgress(
      Latest latest, Map<TargetTable.Id, TableSupervisor> supervisors, boolean commits) {
    Cut cut = latest.cut;
    Map<String, Long> behind = new TreeMap<>();
    supervisors.forEach(
        (id, supervisor) -> {
          if (id.store() == Store.ICEBERG
              && (cut.tables().containsKey(id.table())
                  || (id.table().isMerged() && latest.server.name() == null))
              && supervisor.through() < cut.number()) {
            behind.put(ownerOf(id), supervisor.through());
          }
        });
    if (commits
        || !behind.equals(progress.getOrDefault(latest.server, LakeProgress.NONE).behind())) {
      LakeProgress now = new LakeProgress(cut.number(), behind, latest.server.name());
      progress.put(latest.server, now);
      context.reporter().accept(now);
    }
  }

  /** The last cut that an earlier job had brought a table through. */
  long through(TargetTable.Id id) {
    return context
        .log()
        .progress(id.table().isMerged() ? null : id.table().server())
        .through(ownerOf(id));
  }

  private String ownerOf(TargetTable.Id id) {
    return Destinations.ownerOf(context.config(), id.table(), id.target().isHistory());
  }
}
