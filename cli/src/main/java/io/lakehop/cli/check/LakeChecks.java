package io.lakehop.cli.check;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.DerivedConfig;
import io.lakehop.contract.config.Spelling;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.Problem;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.kafka.TopicRange;
import io.lakehop.contract.wire.DerivedState;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.Offsets;
import io.lakehop.contract.wire.Store;
import io.lakehop.contract.wire.TableName;
import io.lakehop.lake.TableFit;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.LakeFailures;
import io.lakehop.lake.catalog.Layout;
import io.lakehop.lake.catalog.Place;
import io.lakehop.lake.catalog.Provisioner;
import io.lakehop.lake.catalog.StoredOffsets;
import io.lakehop.lake.catalog.Survey;
import io.lakehop.lake.changes.Scan;
import io.lakehop.lake.consume.Origin;
import io.lakehop.lake.consume.Sample;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.derive.Query;
import io.lakehop.lake.publish.HiveTables;
import io.lakehop.lake.upkeep.Deletions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;

/** The part of a {@link Plan} that asks the lake. */
final class LakeChecks implements AutoCloseable {

  private final Config config;
  private final Lake lake;

  private final List<String> mistakes;
  private final KafkaClients clients;
  private final Admin admin;
  private final TableFit fit = new TableFit();
  private final Map<Place, Scan> planned = new HashMap<>();

  /** What was found of one table. It grows until a problem ends the search. */
  static final class Findings {
    final List<Plan.LakeTable> lakeTables = new ArrayList<>();
    final List<String> notes = new ArrayList<>();
    boolean exists = true;
  }

  LakeChecks(Config config, List<String> mistakes) {
    this.config = config;

    this.lake = Lake.toLookAt(config);
    this.mistakes = mistakes;
    this.clients = new KafkaClients(config);
    this.admin = clients.admin();
  }

  List<String> checkStores() {
    Stream<String> limits =
        Stream.of(
                "In Nessie, no snapshot is expired and no file deleted, since other references may need them. Run its own garbage collection.")
            .filter(any -> lake.isNessie());
    return Stream.concat(
            config.requireLake().stores().stream().map(store -> lake.check(store) + ": open."),
            limits)
        .toList();
  }

  /**
   * Checks a table in each of its stores.
   *
   * @param isNew whether it has never run. For one that has, the cause of a misfit may be DDL,
   *     which must not keep the others from starting
   * @throws TableProblem for what would block it
   */
  void check(Origin origin, long rows, boolean isNew, Findings findings) {
    List<Problem> problems = new ArrayList<>();
    for (Store store : config.storesFor(origin.options(config))) {
      try {
        Target target = Target.of(config, lake, origin, store, Sample.NONE);
        findings.lakeTables.add(
            new Plan.LakeTable(
                store.key(), target.rows().place().toString(), partitioning(target.rows())));
        Capitals.note(config, findings.lakeTables.get(findings.lakeTables.size() - 1))
            .ifPresent(findings.notes::add);
        target.destinations().forEach(destination -> checkConfig(destination, isNew));
        target
            .destinations()
            .forEach(
                each ->
                    planned.put(
                        each.place(),
                        new Scan(each.place(), "", Layout.of(each).schema().columns())));
        checkTables(target, findings);
        if (store == Store.HIVE) {
          HiveTables.checkSize(lake, target.rows(), rows);
        }
      } catch (RuntimeException e) {
        problems.add(
            store.explain(LakeFailures.problemOf(lake, origin.table(), origin.feed().mode(), e)));
      }
    }
    if (!problems.isEmpty()) {
      throw new TableProblem(problems.get(0));
    }
  }

  Plan.Table plan(DerivedConfig derived, Set<String> mysqlTables, ControlLog log) {
    if (mysqlTables.contains(derived.table().toString())) {
      throw LakehopException.usage(
          "derived: %s is also a MySQL table of this pipeline. Give it another name."
              .formatted(derived.table()));
    }
    Findings findings = new Findings();
    Optional<DerivedState> last = log.derived(derived.table());
    boolean isNew = last.filter(state -> state.committedAt() > 0).isEmpty();
    String problem = null;
    try {
      check(query(derived, isNew), 0, isNew, findings);
      last.filter(state -> state.phase() == DerivedState.Phase.BLOCKED)
          .ifPresent(state -> findings.notes.add("The last run blocked it: " + state.note()));
    } catch (TableProblem found) {
      problem = found.text();
    }
    return new Plan.Table(
        derived.table().toString(),
        Mode.DERIVED.key(),
        last.map(DerivedState::rows).orElse(0L),
        derived.key(),
        Map.of(),
        "",
        findings.lakeTables,
        problem != null ? "be blocked" : findings.exists ? "follow its query" : "be computed",
        findings.notes,
        problem);
  }

  /**
   * Plans a derived table's query on the tables that were checked before it, as they will be, and
   * on any other of the catalog's.
   */
  private Origin query(DerivedConfig derived, boolean isNew) {
    try {
      return Query.check(
          config,
          derived,
          lake,
          place ->
              Optional.ofNullable(planned.get(place))
                  .or(() -> lake.find(place).map(table -> Scan.of(place, table))));
    } catch (Query.SourceMissing missing) {
      List<String> names =
          planned.keySet().stream()
              .filter(place -> !place.isHive())
              .map(Place::toString)
              .sorted()
              .toList();
      // It may be a table that is blocked, or that MySQL is yet to get.
      throw new TableProblem(
          ProblemCode.BAD_QUERY,
          "Its query reads %s, which the Iceberg catalog does not have, and the pipeline does not bring, or is blocked on. %s"
              .formatted(missing.place(), Spelling.advice(missing.place().toString(), names)));
    } catch (TableProblem mistake) {
      if (isNew) {
        mistakes.add(derived.table() + ": " + mistake.text());
      }
      throw mistake;
    }
  }

  private static List<String> partitioning(Destination table) {
    List<?> fields =
        table.place().isHive()
            ? table.options().hive().partitionBy()
            : table.options().partitionBy();
    return fields == null ? List.of() : fields.stream().map(Object::toString).toList();
  }

  private void checkConfig(Destination destination, boolean isNew) {
    TableName table = destination.schema().table();
    try {
      fit.check(destination);
    } catch (TableProblem mistake) {
      if (isNew) {
        mistakes.add(table + ": " + mistake.text());
      }
      throw mistake;
    }
  }

  private void checkTables(Target target, Findings findings) {
    Provisioner provisioner = new Provisioner(lake);
    Survey survey = Survey.of(lake, target.rows());
    Optional<Table> table = Optional.ofNullable(survey.own());
    findings.notes.addAll(survey.notes());
    if (survey.givenPartitioning() != null) {
      List<String> kept = survey.givenPartitioning().stream().map(Object::toString).toList();
      findings.lakeTables.set(
          findings.lakeTables.size() - 1,
          new Plan.LakeTable(target.store().key(), target.rows().place().toString(), kept));
      if (target.rows().options().partitionBy() != null
          && !kept.equals(partitioning(target.rows()))) {
        findings.notes.add("The table's own partitioning is kept, and not that of partition-by.");
      }
    }
    findings.exists &= table.isPresent();
    table
        .filter(any -> target.store() == Store.ICEBERG)
        .flatMap(own -> Deletions.obstacle(own, target.rows().options().upkeep()))
        .ifPresent(findings.notes::add);
    if (table.isPresent() && target.rows().isAppendOnly() && !target.feed().draft()) {
      Provisioner.continues(table.get(), target.rows(), target.feed());
      StoredOffsets.checkNotRolledBack(table.get(), target.feed(), target.table());
      checkRecordsAreKept(table.get(), target);
    } else if (table.isPresent() && !target.rows().isAppendOnly()) {
      Provisioner.checkMayEmpty(table.get(), target.rows());
    }
    Optional.ofNullable(target.deadLetters()).ifPresent(provisioner::findOwn);
  }

  private void checkRecordsAreKept(Table table, Target target) {
    List<Long> held = StoredOffsets.read(table, target.feed()).orElse(List.of());
    if (!held.isEmpty()
        && TopicRange.of(clients, admin, target.feed())
            .filter(range -> Offsets.between(held, range.oldest()) > 0)
            .isPresent()) {
      throw new TableProblem(target.lostOffsets("the offsets from " + Offsets.format(held)));
    }
  }

  @Override
  public void close() {
    lake.close();
    admin.close(Duration.ZERO);
  }
}
