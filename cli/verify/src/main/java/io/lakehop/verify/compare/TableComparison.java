package io.lakehop.verify.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.model.error.Problem;
import io.lakehop.model.process.SpillBuckets;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.MergedTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares two sides of one table by key. Both are spilled to disk, to bound memory. */
final class TableComparison {
  private static final long BUCKET_BYTES = 8 << 20;
  private static final int MYSQL_ENTRY = 16;
  private static final int LAKE_ENTRY = 20;
  private static final int LONGEST_VALUE = 80;
  private static final int FEW_KEYS = 1000;
  private static final int MOST_SHARDS = 100_000;

  private final TableSchema schema;
  private final VerifiedTable verified;
  private final RowSource mysql;
  private final RowSource lake;
  private final int show;
  private final Map<List<String>, String> examples = new LinkedHashMap<>();
  private final Set<List<String>> wrongKeys = new LinkedHashSet<>();
  private final Set<List<String>> wrongShards = new HashSet<>();
  private long mysqlRows;
  private long lakeRows;
  private long wrong;
  private long lagged;
  private long changing;
  private long unconfirmed;

  TableComparison(
      VerifiedTable verified, RowSource mysql, RowSource lake, TableSchema schema, int show) {
    this.schema = schema;
    this.verified = verified;
    this.mysql = mysql;
    this.lake = lake;
    this.show = show;
  }

  VerifiedTable verified() {
    return verified;
  }

  boolean hasWrongRows() {
    return wrong > 0;
  }

  /** Compares every row, and passes on each key whose row differs. */
  void scan(Path scratch, LongConsumer progress, Consumer<Mismatch> mismatches)
      throws IOException, SQLException {
    try (SpillBuckets entries = new SpillBuckets(scratch, BUCKET_BYTES)) {
      lake.scan(
          row -> {
            spill(entries, row, LAKE_ENTRY);
            progress.accept(++lakeRows);
          });
      mysql.scan(
          row -> {
            spill(entries, row, MYSQL_ENTRY);
            progress.accept(lakeRows + ++mysqlRows);
          });
      entries.drain(new Matcher(mismatches));
    }
  }

  /** Spills the row's digest, followed for a lake row by a hash of its data file's name. */
  private static void spill(SpillBuckets entries, TextRow row, int entryBytes) {
    UUID digest = row.digest();
    byte[] entry = new byte[LAKE_ENTRY];
    ByteBuffer.wrap(entry)
        .putLong(digest.getMostSignificantBits())
        .putLong(digest.getLeastSignificantBits())
        .putInt(row.file().hashCode());
    try {
      entries.add(TextRow.pack(row.key()), Arrays.copyOf(entry, entryBytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Joins the two sides by key. In each bucket, all lake entries come before MySQL's. */
  private final class Matcher implements SpillBuckets.Visitor {
    private final Consumer<Mismatch> mismatches;
    private final Map<String, ByteBuffer> unmatched = new HashMap<>();

    private final Set<String> inMySql = new HashSet<>();

    Matcher(Consumer<Mismatch> mismatches) {
      this.mismatches = mismatches;
    }

    @Override
    public void entry(byte[] packedKey, byte[] value) {
      String key = new String(packedKey, ISO_8859_1);
      ByteBuffer entry = ByteBuffer.wrap(value);
      if (value.length == LAKE_ENTRY) {
        if (unmatched.put(key, entry) != null) {
          countWrong(TextRow.unpackKey(packedKey), "more than once in the lake");
        }
        return;
      }
      if (!inMySql.add(key)) {
        countWrong(
            TextRow.unpackKey(packedKey), "more than once in MySQL, so its `key` is not unique");
        return;
      }
      ByteBuffer inLake = unmatched.remove(key);
      if (inLake == null || !digest(inLake).equals(digest(entry))) {
        mismatch(key, digest(entry), inLake);
      }
    }

    @Override
    public void endOfBucket() {
      unmatched.forEach((key, inLake) -> mismatch(key, null, inLake));
      unmatched.clear();
      inMySql.clear();
    }

    private void mismatch(String key, @Nullable UUID digest, @Nullable ByteBuffer inLake) {
      mismatches.accept(
          new Mismatch(
              TextRow.unpackKey(key.getBytes(ISO_8859_1)),
              digest,
              inLake == null ? null : digest(inLake),
              inLake == null ? 0 : inLake.getInt(MYSQL_ENTRY)));
    }

    private static UUID digest(ByteBuffer entry) {
      return new UUID(entry.getLong(0), entry.getLong(8));
    }
  }

  /**
   * Reads mismatched rows again. The lake must first have caught up with MySQL as of their last
   * read. A row that still differs, and was not written on either side since, is counted as wrong.
   * Returns the rows that differ but have changed, which need another round.
   */
  List<Mismatch> recheck(List<Mismatch> mismatches) throws IOException, SQLException {
    Map<List<String>, Mismatch> now = new HashMap<>();
    // A missing row may have been inserted and deleted meanwhile, and has no file to show it. The
    // placeholder file 1 differs from the first scan's 0, which gives it one more round.
    mismatches.forEach(
        mismatch -> now.put(mismatch.key(), new Mismatch(mismatch.key(), null, null, 1)));
    lake.scan(
        row ->
            now.computeIfPresent(
                row.key(),
                (key, none) -> new Mismatch(key, null, row.digest(), row.file().hashCode())));
    List<Mismatch> open = new ArrayList<>(mismatches);
    open.removeIf(
        then -> Objects.equals(then.inMySql(), requireNonNull(now.get(then.key())).inLake()));
    mysql.lookUp(
        open.stream().map(Mismatch::key).toList(),
        row ->
            now.computeIfPresent(
                row.key(),
                (key, seen) -> new Mismatch(key, row.digest(), seen.inLake(), seen.lakeFile())));
    List<Mismatch> stillChanging = new ArrayList<>();
    long wrongBefore = wrong;
    for (Mismatch then : open) {
      Mismatch again = requireNonNull(now.get(then.key()));
      if (again.equals(then)) {
        countWrong(then);
      } else if (!Objects.equals(again.inMySql(), again.inLake())) {
        stillChanging.add(again);
      }
    }
    lagged += mismatches.size() - stillChanging.size() - (wrong - wrongBefore);
    return stillChanging;
  }

  void countWrong(Mismatch mismatch) {
    countWrong(
        mismatch.key(),
        mismatch.inLake() == null
            ? "missing from the lake"
            : mismatch.inMySql() == null ? "only in the lake" : VerifyReport.DIFFERS);
  }

  private void countWrong(List<String> key, String kind) {
    wrong++;
    if (verified.table().isMerged() && wrongShards.size() < MOST_SHARDS) {
      wrongShards.add(
          key.subList(
              key.size() - (int) schema.key().stream().filter(MergedTable.ORIGIN::contains).count(),
              key.size()));
    }
    if (wrong <= FEW_KEYS) {
      wrongKeys.add(key);
    }
    if (examples.size() < show) {
      examples.putIfAbsent(key, kind);
    }
  }

  /** For a pipeline that is still behind, where lag may explain the rows counted as wrong. */
  void markWrongRowsUnconfirmed() {
    unconfirmed += wrong;
    wrong = 0;
    examples.clear();
    wrongKeys.clear();
  }

  void countChanging(long rows) {
    changing += rows;
  }

  void countUnconfirmed(long rows) {
    unconfirmed += rows;
  }

  VerifyReport.Table verdict(@Nullable Problem problem) throws IOException, SQLException {
    Map<List<String>, TextRow> inLake = new HashMap<>();
    Map<List<String>, TextRow> inMySql = new HashMap<>();
    if (examples.containsValue(VerifyReport.DIFFERS)) {
      lake.scan(row -> keepIfShown(row, inLake));
      mysql.lookUp(examples.keySet(), row -> keepIfShown(row, inMySql));
    }
    List<VerifyReport.Difference> differences = new ArrayList<>();
    examples.forEach(
        (key, kind) ->
            differences.add(
                VerifyReport.Difference.of(
                    schema.key(), key, kind, columns(inMySql.get(key), inLake.get(key)))));
    return new VerifyReport.Table(
        schema.table().toString(),
        verified.target().key(),
        VerifyReport.MYSQL,
        VerifyReport.result(problem, wrong, unconfirmed),
        mysqlRows,
        lakeRows,
        0,
        wrong,
        lagged,
        changing,
        unconfirmed,
        0,
        differences,
        List.of(),
        problem,
        wrong <= FEW_KEYS && unconfirmed == 0 && !verified.table().isMerged()
            ? TopicKeys.of(schema, wrongKeys)
            : List.of(),
        wrongShards);
  }

  /** Keeps a row that will be printed. A long value is cut to its start and a digest. */
  private void keepIfShown(TextRow row, Map<List<String>, TextRow> kept) {
    if (examples.containsKey(row.key())) {
      List<@Nullable String> cells = new ArrayList<>();
      for (String cell : row.cells()) {
        cells.add(shortened(cell));
      }
      kept.put(row.key(), new TextRow(row.key(), cells, row.file()));
    }
  }

  static @Nullable String shortened(@Nullable String cell) {
    return cell == null || cell.length() <= LONGEST_VALUE
        ? cell
        : "%s... (a longer value, with digest %.8s)"
            .formatted(
                cell.substring(0, LONGEST_VALUE), UUID.nameUUIDFromBytes(cell.getBytes(UTF_8)));
  }

  private List<VerifyReport.Cell> columns(@Nullable TextRow inMySql, @Nullable TextRow inLake) {
    if (inMySql == null || inLake == null) {
      return List.of();
    }
    return IntStream.range(0, schema.columns().size())
        .filter(i -> !Objects.equals(inMySql.cells().get(i), inLake.cells().get(i)))
        .mapToObj(
            i ->
                new VerifyReport.Cell(
                    schema.columns().get(i).name(), inMySql.cells().get(i), inLake.cells().get(i)))
        .toList();
  }
}
