package io.lakehop.verify.check;

import io.lakehop.hive.publish.HivePublishing;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.LakeFailures;
import io.lakehop.iceberg.catalog.TableInspection;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.changes.ProjectedScan;
import io.lakehop.iceberg.maintenance.FileDeletion;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.StreamShapes;
import io.lakehop.lake.table.TableSettingsCheck;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.DerivedConfig;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.DerivedState;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.text.Spelling;
import io.lakehop.sql.derive.DerivedQuery;
import io.lakehop.sql.derive.ResultTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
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
  private final TableSettingsCheck fit = new TableSettingsCheck();
  private final Map<LakeTableId, ProjectedScan> planned = new HashMap<>();

  /** What the checks found of one table, up to the first problem. */
  static final class Findings {
    final List<Plan.LakeTable> lakeTables = new ArrayList<>();
    final List<String> notes = new ArrayList<>();
    boolean exists = true;
  }

  LakeChecks(Config config, List<String> mistakes) {
    this.config = config;
    this.lake = Lakes.openReadOnly(config);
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
   * @param isNew whether the table has never run. Only then do unfit settings stop the whole run.
   *     Later their cause may be DDL, which must not keep other tables from starting
   * @throws TableProblem for what would block the table
   */
  void check(SourceTopic origin, long rows, boolean isNew, Findings findings) {
    List<Problem> problems = new ArrayList<>();
    for (Target each : config.targetsFor(origin.options(config), origin.feed().mode())) {
      try {
        TargetTable target =
            TargetTable.of(config, lake, shaped(origin, each), each, SourceSample.NONE);
        inspect(target.destinations(), isNew, findings)
            .ifPresent(
                table -> {
                  if (target.feed().mode() != Mode.MIRROR && !target.feed().draft()) {
                    checkContinues(table, target);
                  } else if (target.rows().keeps() != Keeps.NOTHING
                      && Keeps.of(table) != Keeps.NOTHING) {
                    TableProvisioner.continues(table, target.rows(), target.feed());
                  }
                });
        if (each.store() == Store.HIVE) {
          HivePublishing.checkSize(lake, target.rows(), rows);
        }
      } catch (RuntimeException e) {
        problems.add(each.explain(Lakes.problemOf(lake, origin, e)));
      }
    }
    if (!problems.isEmpty()) {
      throw new TableProblem(problems.get(0));
    }
  }

  /** Gives a stream the columns that it will have in a target. */
  SourceTopic shaped(SourceTopic origin, Target target) {
    return new StreamShapes(config, lake).shaped(origin, target, StreamShapes.Reading.NONE);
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
      TableSchema result = query(derived, isNew);
      try {
        inspect(
            List.of(ResultTable.of(config, lake, derived, result, "").destination()),
            isNew,
            findings);
      } catch (RuntimeException e) {
        throw new TableProblem(LakeFailures.problemOf(lake, derived.table(), Mode.DERIVED, e));
      }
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
        problem,
        null);
  }

  /**
   * Plans a derived table's query. Tables that were checked before count with the columns that they
   * will have, and any other table as the catalog has it.
   */
  private TableSchema query(DerivedConfig derived, boolean isNew) {
    try {
      return DerivedQuery.check(
          config,
          derived,
          lake,
          place ->
              Optional.ofNullable(planned.get(place))
                  .or(() -> lake.find(place).map(table -> ProjectedScan.of(place, table))));
    } catch (DerivedQuery.SourceMissing missing) {
      List<String> names =
          planned.keySet().stream()
              .filter(place -> !place.isHive())
              .map(LakeTableId::toString)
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

  /**
   * Checks a table's settings, and any lake table that already has its name.
   *
   * @param tables the table, and then its dead-letter table if it has one
   * @return the table, if Lakehop has written it
   */
  private Optional<Table> inspect(List<Destination> tables, boolean isNew, Findings findings) {
    Destination rows = tables.get(0);
    LakeTableId place = rows.place();
    String target = new Target(place.store(), rows.keeps() == Keeps.VERSIONS).key();
    Plan.LakeTable listed = new Plan.LakeTable(target, place.toString(), partitioning(rows));
    findings.lakeTables.add(listed);
    noteOnCapitals(listed).ifPresent(findings.notes::add);
    tables.forEach(each -> checkConfig(each, isNew));
    tables.forEach(
        each ->
            planned.put(
                each.place(),
                new ProjectedScan(each.place(), "", TableLayout.of(each).schema().columns())));
    TableInspection found = TableInspection.of(lake, rows);
    findings.notes.addAll(found.notes());
    if (found.givenPartitioning() != null) {
      List<String> kept = found.givenPartitioning().stream().map(Object::toString).toList();
      findings.lakeTables.set(
          findings.lakeTables.size() - 1, new Plan.LakeTable(target, place.toString(), kept));
      if (rows.options().partitionBy() != null && !kept.equals(partitioning(rows))) {
        findings.notes.add("The table's own partitioning is kept, and not that of partition-by.");
      }
    }
    Optional<Table> table = Optional.ofNullable(found.own());
    findings.exists &= table.isPresent();
    table
        .filter(any -> !place.isHive())
        .flatMap(own -> FileDeletion.obstacle(own, rows.options().upkeep()))
        .ifPresent(findings.notes::add);
    table
        .filter(any -> rows.mode().isRebuildable())
        .ifPresent(own -> TableProvisioner.checkMayEmpty(own, rows));
    tables.stream().skip(1).forEach(new TableProvisioner(lake)::findOwn);
    return table;
  }

  /** Trino asks a catalog for every name in lower case. It can't open a {@code hadoop} catalog. */
  private Optional<String> noteOnCapitals(Plan.LakeTable table) {
    String lower = table.name().toLowerCase(Locale.ROOT);
    if (!table.target().equals(Store.ICEBERG.key())
        || lower.equals(table.name())
        || config.requireLake().requireIceberg().type().equals("hadoop")) {
      return Optional.empty();
    }
    return Optional.of(
        "Trino won't find %s, as its name has capitals. To mend that, give the table `name: %s` in the config."
            .formatted(table.name(), lower));
  }

  /** Throws unless a changelog or a stream can go on from its offsets. */
  private void checkContinues(Table table, TargetTable target) {
    TableProvisioner.continues(table, target.rows(), target.feed());
    StoredOffsets.checkNotRolledBack(table, target.feed(), target.table());
    List<Long> held = StoredOffsets.read(table, target.feed()).orElse(List.of());
    if (!held.isEmpty()
        && target
            .source()
            .range(clients, admin)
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
