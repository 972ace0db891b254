package io.lakehop.verify.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.model.error.Problem;
import io.lakehop.model.process.SpillBuckets;
import io.lakehop.model.schema.TableSchema;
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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The comparison of one table. Both sides are spilled to disk by key, so memory stays bounded. */
final class Comparison {
  private static final long BUCKET_BYTES = 8 << 20;
  private static final int MYSQL_ENTRY = 16;
  private static final int LAKE_ENTRY = 20;
  private static final int LONGEST_VALUE = 80;

  private final TableSchema schema;
  private final Watched watched;
  private final Rows mysql;
  private final Rows lake;
  private final int show;
  private final Map<List<String>, String> examples = new LinkedHashMap<>();
  private long mysqlRows;
  private long lakeRows;
  private long wrong;
  private long lagged;
  private long changing;
  private long unconfirmed;

  Comparison(Watched watched, Rows mysql, Rows lake, TableSchema schema, int show) {
    this.schema = schema;
    this.watched = watched;
    this.mysql = mysql;
    this.lake = lake;
    this.show = show;
  }

  Watched watched() {
    return watched;
  }

  boolean hasWrongRows() {
    return wrong > 0;
  }

  /** Compares every row, and hands on each key that differs. */
  void scan(Path scratch, LongConsumer progress, Consumer<Suspect> suspects)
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
      entries.drain(new Matcher(suspects));
    }
  }

  /** An entry is the row's digest, and for the lake a hash of its file after that. */
  private static void spill(SpillBuckets entries, Row row, int entryBytes) {
    UUID digest = row.digest();
    byte[] entry = new byte[LAKE_ENTRY];
    ByteBuffer.wrap(entry)
        .putLong(digest.getMostSignificantBits())
        .putLong(digest.getLeastSignificantBits())
        .putInt(row.file().hashCode());
    try {
      entries.add(Row.pack(row.key()), Arrays.copyOf(entry, entryBytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Within a bucket, all of the lake's entries come before MySQL's. */
  private final class Matcher implements SpillBuckets.Visitor {
    private final Consumer<Suspect> suspects;
    private final Map<List<String>, ByteBuffer> unmatched = new HashMap<>();

    private final Set<List<String>> inMySql = new HashSet<>();

    Matcher(Consumer<Suspect> suspects) {
      this.suspects = suspects;
    }

    @Override
    public void entry(byte[] packedKey, byte[] value) {
      List<String> key = Row.unpackKey(packedKey);
      ByteBuffer entry = ByteBuffer.wrap(value);
      if (value.length == LAKE_ENTRY) {
        if (unmatched.put(key, entry) != null) {
          countWrong(key, "more than once in the lake");
        }
        return;
      }
      if (!inMySql.add(key)) {
        countWrong(key, "more than once in MySQL, so its `key` is not unique");
        return;
      }
      ByteBuffer inLake = unmatched.remove(key);
      if (inLake == null || !digest(inLake).equals(digest(entry))) {
        suspect(key, digest(entry), inLake);
      }
    }

    @Override
    public void endOfBucket() {
      unmatched.forEach((key, inLake) -> suspect(key, null, inLake));
      unmatched.clear();
      inMySql.clear();
    }

    private void suspect(List<String> key, @Nullable UUID digest, @Nullable ByteBuffer inLake) {
      suspects.accept(
          new Suspect(
              key,
              digest,
              inLake == null ? null : digest(inLake),
              inLake == null ? 0 : inLake.getInt(MYSQL_ENTRY)));
    }

    private static UUID digest(ByteBuffer entry) {
      return new UUID(entry.getLong(0), entry.getLong(8));
    }
  }

  /**
   * Looks at suspects again, once the lake has all that MySQL had when they were last read. A row
   * that has not been written since, and still differs, is wrong. It returns those that are in
   * flux.
   */
  List<Suspect> recheck(List<Suspect> suspects) throws IOException, SQLException {
    Map<List<String>, Suspect> now = new HashMap<>();
    // A missing row has no file to show that it came and went, so it gets one more look.
    suspects.forEach(suspect -> now.put(suspect.key(), new Suspect(suspect.key(), null, null, 1)));
    lake.scan(
        row ->
            now.computeIfPresent(
                row.key(),
                (key, none) -> new Suspect(key, null, row.digest(), row.file().hashCode())));
    List<Suspect> open =
        suspects.stream()
            .filter(
                then ->
                    !Objects.equals(then.inMySql(), requireNonNull(now.get(then.key())).inLake()))
            .toList();
    mysql.lookUp(
        open.stream().map(Suspect::key).toList(),
        row ->
            now.computeIfPresent(
                row.key(),
                (key, seen) -> new Suspect(key, row.digest(), seen.inLake(), seen.lakeFile())));
    List<Suspect> inFlux = new ArrayList<>();
    long wrongBefore = wrong;
    for (Suspect then : open) {
      Suspect again = requireNonNull(now.get(then.key()));
      if (again.equals(then)) {
        countWrong(then);
      } else if (!Objects.equals(again.inMySql(), again.inLake())) {
        inFlux.add(again);
      }
    }
    lagged += suspects.size() - inFlux.size() - (wrong - wrongBefore);
    return inFlux;
  }

  void countWrong(Suspect suspect) {
    countWrong(
        suspect.key(),
        suspect.inLake() == null
            ? "missing from the lake"
            : suspect.inMySql() == null ? "only in the lake" : "differs");
  }

  private void countWrong(List<String> key, String how) {
    wrong++;
    if (examples.size() < show) {
      examples.putIfAbsent(key, how);
    }
  }

  /** Takes back what was counted as wrong, since the pipeline is still behind. */
  void doubtWrongRows() {
    unconfirmed += wrong;
    wrong = 0;
    examples.clear();
  }

  void countChanging(long rows) {
    changing += rows;
  }

  void countUnconfirmed(long rows) {
    unconfirmed += rows;
  }

  Verdicts.Table verdict(@Nullable Problem problem) throws IOException, SQLException {
    Map<List<String>, Row> inLake = new HashMap<>();
    Map<List<String>, Row> inMySql = new HashMap<>();
    if (examples.containsValue("differs")) {
      lake.scan(row -> keepIfShown(row, inLake));
      mysql.lookUp(examples.keySet(), row -> keepIfShown(row, inMySql));
    }
    List<Verdicts.Difference> differences = new ArrayList<>();
    examples.forEach(
        (key, how) -> {
          Map<String, String> named = new LinkedHashMap<>();
          IntStream.range(0, key.size()).forEach(i -> named.put(schema.key().get(i), key.get(i)));
          differences.add(
              new Verdicts.Difference(named, how, columns(inMySql.get(key), inLake.get(key))));
        });
    return new Verdicts.Table(
        schema.table().toString(),
        watched.place().store().key(),
        Verdicts.MYSQL,
        Verdicts.result(problem, wrong, unconfirmed),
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
        problem);
  }

  /** A long value is kept as its start and its digest. */
  private void keepIfShown(Row row, Map<List<String>, Row> kept) {
    if (examples.containsKey(row.key())) {
      List<@Nullable String> cells = new ArrayList<>();
      for (String cell : row.cells()) {
        cells.add(
            cell == null || cell.length() <= LONGEST_VALUE
                ? cell
                : "%s... (a longer value, with digest %.8s)"
                    .formatted(
                        cell.substring(0, LONGEST_VALUE),
                        UUID.nameUUIDFromBytes(cell.getBytes(UTF_8))));
      }
      kept.put(row.key(), new Row(row.key(), cells, row.file()));
    }
  }

  private List<Verdicts.Cell> columns(@Nullable Row inMySql, @Nullable Row inLake) {
    if (inMySql == null || inLake == null) {
      return List.of();
    }
    return IntStream.range(0, schema.columns().size())
        .filter(i -> !Objects.equals(inMySql.cells().get(i), inLake.cells().get(i)))
        .mapToObj(
            i ->
                new Verdicts.Cell(
                    schema.columns().get(i).name(), inMySql.cells().get(i), inLake.cells().get(i)))
        .toList();
  }
}
