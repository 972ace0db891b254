package io.lakehop.sql.cut;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.changes.TableChanges;
import io.lakehop.iceberg.table.LakeProperties;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.StoredCut;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.control.ControlState;
import io.lakehop.lake.table.Destinations;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.Store;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.LakeProgress;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.TableState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tables of empty snapshots. Cut n is n minutes into the epoch, and a table changed there has
 * offset n.
 */
class CutFinderTest {
  private static final BinlogPosition BINLOG = new BinlogPosition("bin.000001", 4);

  private final ControlState log = new ControlState();
  private final Map<String, Long> positions = new HashMap<>();
  private Config config;
  private Lake lake;
  private CutFinder finder;
  private int reads;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    String yaml =
        "name: test\nlake: {iceberg: {catalog: {type: hadoop, warehouse: .}}}\ntables: {db.a: {history: true}}";
    config =
        ConfigReader.read(Files.writeString(folder.resolve("lakehop.yaml"), yaml), ConfigPart.LAKE);
    lake = Lakes.open(config);
    finder =
        new CutFinder(
            config,
            lake,
            () -> {
              reads++;
              return log;
            });
    Stream.of("a", "b").forEach(name -> create(name, owner(name), Mode.MIRROR));
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private String owner(String name) {
    return Destinations.ownerOf(config, new TableName("db", name), false);
  }

  private LakeTableId place(String name) {
    return lake.place(Store.ICEBERG, "db", name);
  }

  private Table table(String name) {
    return lake.find(place(name)).orElseThrow();
  }

  private void create(String name, String owner, Mode mode) {
    lake.build(place(name), new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())))
        .withProperties(StoredOffsets.startOf(feed(0)))
        .withProperties(Map.of(Ownership.OWNER, owner, LakeProperties.MODE, mode.key()))
        .create();
  }

  private static Feed feed(long end) {
    return new Feed(
        "topic",
        "id",
        "first",
        Mode.MIRROR,
        1,
        List.of(0L),
        List.of(end),
        false,
        true,
        null,
        0,
        null);
  }

  private long commit(String name, long cut, long changedAfter) {
    return commit(name, new StoredCut(cut, BINLOG.toString(), cut * 60_000, true, changedAfter));
  }

  private long commit(String name, StoredCut cut) {
    Transaction transaction = table(name).newTransaction();
    AppendFiles append = transaction.newAppend();
    cut.addTo(append);
    return StoredOffsets.commit(
        transaction, append, feed(0), List.of(0L), List.of(cut.number()), Map.of());
  }

  /** Hop 1's last cut, with the feeds of a and b. */
  private void mark(long cut, Feed a, Feed b) {
    Map.of("a", a, "b", b)
        .forEach(
            (name, feed) ->
                log.accept(
                    new TableState(
                        new TableName("db", name),
                        TableState.Phase.LIVE,
                        null,
                        feed,
                        BINLOG,
                        null,
                        null,
                        new TableState.Counts(0, 0, 0),
                        null,
                        null,
                        null,
                        null,
                        null,
                        null),
                    Instant.EPOCH));
    log.accept(
        new Mark(BINLOG, 1, 0, 0).linked(new Mark.Link(cut, cut - 1, 0, 0, null, false)),
        Instant.EPOCH);
  }

  /** Both topics have records that the lake lacks, and hop 2 has brought b up to a cut. */
  private void progress(long ofB) {
    mark(99, feed(99), feed(99));
    log.accept(new LakeProgress(50, Map.of(owner("b"), ofB), null), Instant.EPOCH);
    report("a", false);
    report("b", false);
  }

  /** Hop 2 reports the offsets that a table has now. */
  private void report(String name, boolean isHistory) {
    List<Long> offsets =
        StoredOffsets.read(table(isHistory ? name + "_history" : name), feed(0)).orElseThrow();
    log.accept(
        LakeState.unopened(
                new TableName("db", name), Store.ICEBERG, feed(0).startingAt(offsets, false))
            .ofHistory(isHistory),
        Instant.EPOCH);
  }

  @Test
  void hopTwosProgressDoesNotCountForATableThatWasRolledBack() throws InterruptedException {
    List<Long> common = List.of(commit("a", 3, 0), commit("b", 3, 0));
    commit("a", 8, 3);
    commit("b", 8, 3);
    progress(50);
    table("a").manageSnapshots().rollbackTo(common.get(0)).commit();

    assertThat(snapshots("a", "b")).isEqualTo(common);
  }

  private Choice choose(String... names) throws InterruptedException {
    return finder.await(
        Stream.of(names)
            .map(
                name ->
                    new CutFinder.Source(
                        place(name), positions.getOrDefault(name, TableChanges.START)))
            .toList(),
        place -> lake.find(place).orElseThrow(),
        any -> true,
        Duration.ZERO);
  }

  private List<Long> snapshots(String... names) throws InterruptedException {
    Choice choice = choose(names);
    assertThat(choice.isReadable()).isTrue();
    return choice.pins().stream().map(Choice.Pin::snapshotId).toList();
  }

  @Test
  void tablesAtOneCutNeedNoKafka() throws InterruptedException {
    List<Long> heads = List.of(commit("a", 5, 0), commit("b", 5, 0));
    assertThat(snapshots("a", "b")).isEqualTo(heads);
    assertThat(choose("a", "b").asOf()).isEqualTo(Long.MAX_VALUE);
    assertThat(reads).isZero();
  }

  @Test
  void aTableThatIsBehindHoldsTheOtherAtTheSnapshotOfItsCut() throws InterruptedException {
    commit("a", 1, 0);
    long a = commit("a", 3, 1);
    long leftOut = commit("a", 8, 6);
    long b = commit("b", 2, 0);
    progress(5);

    assertThat(snapshots("a", "b", "a")).containsExactly(a, b, a);
    Choice choice = choose("a", "b");
    assertThat(choice.asOf()).isEqualTo(table("a").snapshot(leftOut).timestampMillis() - 1);
    assertThat(choice.notices())
        .singleElement()
        .asString()
        .contains("1970-01-01T00:03:00Z", "db.b is behind");
    progress(8);
    assertThat(snapshots("a", "b")).containsExactly(leftOut, b);
  }

  @Test
  void cutsThatATableHasSkippedAreNotCommon() throws InterruptedException {
    List<Long> common = List.of(commit("a", 2, 0), commit("b", 1, 0));
    commit("a", 6, 2);
    commit("a", 9, 6);
    commit("b", 4, 3);
    commit("b", 7, 5);
    progress(8);
    assertThat(snapshots("a", "b")).isEqualTo(common);

    table("a").expireSnapshots().expireSnapshotId(common.get(0)).commit();
    assertThat(choose("a", "b").obstacle(0, List.of()).orElseThrow())
        .contains(
            "no snapshots at a common cut", "db.b is furthest behind", CutFinder.ENABLED.key());
  }

  @Test
  void anIdleTableHoldsNothingBackEvenIfHopTwoHasNotReportedProgress() throws InterruptedException {
    commit("a", 1, 0);
    List<Long> heads = List.of(commit("a", 9, 1), commit("b", 1, 0));
    mark(9, feed(9), feed(1));
    assertThat(snapshots("a", "b")).isEqualTo(heads);

    mark(12, feed(12), feed(12));
    assertThat(snapshots("a", "b")).isNotEqualTo(heads);
    log.accept(
        LakeState.unopened(
                new TableName("db", "b"), Store.ICEBERG, feed(1).startingAt(List.of(1L), false))
            .told(0, null, new LakeState.Writer(1, LakeState.Stage.WRITING, 9)),
        Instant.EPOCH);
    assertThat(snapshots("a", "b")).isEqualTo(heads);
  }

  @Test
  void maintenanceKeepsACutAndAnotherEnginesChangeEndsIt() throws InterruptedException {
    commit("a", 3, 0);
    commit("a", 3, 0);
    table("a").rewriteManifests().commit();
    long compacted = table("a").currentSnapshot().snapshotId();
    commit("a", 8, 6);
    commit("a", 8, 6);
    long b = commit("b", 5, 0);
    progress(5);
    assertThat(snapshots("a", "b")).containsExactly(compacted, b);

    table("a").newAppend().commit();
    assertThat(choose("a", "b").isNewest()).isTrue();
    assertThat(choose("a", "b").notices())
        .singleElement()
        .asString()
        .startsWith("db.a has a snapshot that names no cut");
  }

  @Test
  void inexactTablesStreamsCopiesAndOthersTablesAreReadAsTheyAre() throws InterruptedException {
    create("stream", owner("stream"), Mode.STREAM);
    create("theirs", "pipeline test2, table `db`.`a`", Mode.MIRROR);
    create("copy", owner("a"), Mode.MIRROR);
    List<Long> heads =
        List.of(
            commit("a", 9, 0),
            commit("b", new StoredCut(2, "", 0, false, 0)),
            commit("stream", 1, 0),
            commit("theirs", 1, 0),
            commit("copy", 60, 0));
    progress(2);
    assertThat(snapshots("a", "b", "stream", "theirs", "copy")).isEqualTo(heads);
    assertThat(choose("a", "b", "stream", "theirs", "copy").notices())
        .map(notice -> notice.split(",")[0])
        .containsExactly(
            "db.b does not equal its MySQL table now",
            "db.copy is not kept up to date by the pipeline");
  }

  @Test
  void aTableWithNoSnapshotIsEmptyOnlyAsFarAsHopTwoHasBroughtIt() throws InterruptedException {
    long a = commit("a", 3, 0);
    commit("a", 8, 6);
    progress(6);
    assertThat(snapshots("a", "b")).containsExactly(a, TableChanges.START);
  }

  @Test
  void aHistoryTakesPartWithItsOwnProgress() throws InterruptedException {
    String owner = Destinations.ownerOf(config, new TableName("db", "a"), true);
    create("a_history", owner, Mode.MIRROR);
    List<Long> common = List.of(commit("a", 3, 0), commit("a_history", 3, 0));
    commit("a", 8, 6);
    mark(9, feed(8), feed(0));
    log.accept(new LakeProgress(9, Map.of(owner, 6L), null), Instant.EPOCH);
    report("a", true);
    assertThat(snapshots("a", "a_history")).isEqualTo(common);
  }

  @Test
  void aSourceNeverGoesBack() throws InterruptedException {
    commit("a", 3, 0);
    positions.put("a", commit("a", 8, 6));
    commit("a", 9, 8);
    positions.put("b", commit("b", 3, 0));
    commit("b", 4, 3);
    progress(4);
    assertThat(snapshots("a", "b")).containsExactly(positions.get("a"), positions.get("b"));
  }

  @Test
  void aColumnThatIsNewerThanTheCutCanNotBeRead() throws InterruptedException {
    commit("a", 3, 0);
    table("a")
        .updateSchema()
        .renameColumn("id", "k")
        .addColumn("added", Types.LongType.get())
        .commit();
    commit("a", 8, 6);
    commit("b", 3, 0);
    progress(3);
    assertThat(choose("a", "b").obstacle(0, List.of("k"))).isEmpty();
    assertThat(choose("a", "b").obstacle(0, List.of("k", "added")).orElseThrow())
        .startsWith("Column added of db.a");
  }

  @Test
  void withoutKafkaEachTableIsReadAsItIsWithANotice() throws InterruptedException {
    finder = new CutFinder(config, lake, null);
    commit("a", 1, 0);
    List<Long> heads = List.of(commit("a", 9, 1), commit("b", 1, 0));
    assertThat(snapshots("a", "b")).isEqualTo(heads);
    assertThat(choose("a", "b").notices()).singleElement().asString().contains("no kafka section");
  }
}
