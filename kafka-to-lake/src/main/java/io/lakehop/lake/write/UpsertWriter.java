package io.lakehop.lake.write;

import io.lakehop.contract.error.Problem;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.RowHeaders;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.decode.MirrorDecoder;
import io.lakehop.lake.decode.RowParser;
import io.lakehop.lake.locate.Key;
import io.lakehop.lake.locate.KeyList;
import io.lakehop.lake.locate.KeyMaker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;

/**
 * Gathers the changes to a mirror, and writes the latest of each key out as data files, in key
 * order. A key lives in one Kafka partition, so no other writer has it. A row that is replaced
 * before the flush is never parsed.
 */
final class UpsertWriter implements TableWriter {
  private static final int RECORDS_AT_ONCE = 32;
  private static final int BYTES_PER_RECORD = 120;

  /** Keys of one rank are sorted as objects, and all may have the same. */
  private static final int BYTES_PER_TIED_RECORD = 280;

  private final Target target;
  private final DataFiles files;
  private final GenericRecord keyRow;
  private final KeyMaker maker;
  private MirrorDecoder decoder;
  private RowParser keyParser;
  private ChangeBuffer changes;
  private KeyList keys;
  private Map<Integer, Written.Stretch> stretches;
  private long bytes;

  private record Tied(int record, Key key, StructLike keyRow) {}

  UpsertWriter(Lake lake, Target target, Table table) {
    this.target = target;
    this.files = new DataFiles(lake, target.rows(), table);
    this.maker = KeyMaker.of(table, target.rows().schema());
    this.keyRow = GenericRecord.create(maker.schema());
    begin();
  }

  /** The parsers are made anew too, since each holds on to the page that it last read. */
  private void begin() {
    TableSchema schema = target.rows().schema();
    decoder = new MirrorDecoder(target.rows().earlier(), schema, files.schema());
    keyParser =
        new RowParser(schema.keyColumns(), IntStream.range(0, schema.key().size()).toArray());
    changes = new ChangeBuffer();
    keys = new KeyList();
    stretches = new HashMap<>();
    bytes = 0;
  }

  @Override
  public Target target() {
    return target;
  }

  @Override
  public long bufferedBytes() {
    return bytes;
  }

  @Override
  public Optional<Problem> add(Fetched.Records records) {
    int overhead = maker.ranksAreKeys() ? BYTES_PER_RECORD : BYTES_PER_TIED_RECORD;
    for (Fetched.Change change : records.changes()) {
      if (change.schemaVersion() == RowHeaders.EARLIER_GENERATION) {
        continue;
      }
      try {
        byte[] key = change.key();
        if (!decoder.knows(change.schemaVersion()) || key == null) {
          throw new IOException("Lakehop did not write it");
        }
        keyParser.parse(key, 0, key.length, keyRow);
        keys.add(maker.of(keyRow));
        changes.add(change.schemaVersion(), key, change.value());
      } catch (IOException e) {
        throw unreadable("Offset " + change.offset() + " of partition " + records.partition(), e);
      }
      bytes += overhead + change.bytes();
    }
    stretches.merge(
        records.partition(),
        new Written.Stretch(
            records.from(), records.to(), records.changes().size(), Written.Stretch.NO_TIME),
        Written.Stretch::then);
    return Optional.empty();
  }

  @Override
  public Optional<Written.Batch> flush() throws IOException {
    if (stretches.isEmpty()) {
      return Optional.empty();
    }
    KeyList deleted = new KeyList();
    int[] order = keys.orderOfRanks();
    KeyList sorted = keys.in(order);
    for (int from = 0, to = 0, fetched = 0; from < order.length; from = to) {
      if (from >= fetched) {
        fetched = Math.min(order.length, from + RECORDS_AT_ONCE);
        changes.fetchAhead(order, from, fetched);
      }
      to = writeRank(order, sorted, from, deleted);
    }
    Written.Batch batch =
        new Written.Batch(
            target,
            stretches,
            new Written.Changes(files.finish(), deleted),
            Written.Changes.none());
    begin();
    return Optional.of(batch);
  }

  /** Writes the keys that have the rank of the one at {@code from}, and gives where they end. */
  private int writeRank(int[] order, KeyList sorted, int from, KeyList deleted) throws IOException {
    Key first = sorted.get(from);
    boolean oneKey = true;
    int to = from + 1;
    for (; to < order.length && sorted.get(to).rank() == first.rank(); to++) {
      oneKey &= sorted.get(to).equals(first);
    }
    if (oneKey) {
      write(order[to - 1], first, deleted);
    } else {
      for (Tied row : latestInOrder(Arrays.copyOfRange(order, from, to))) {
        write(row.record, row.key, deleted);
      }
    }
    return to;
  }

  private List<Tied> latestInOrder(int[] records) throws IOException {
    List<Tied> latest = new ArrayList<>();
    for (int record : records) {
      StructLike row = keyRow.copy();
      changes.readKey(record, keyParser, row);
      latest.add(new Tied(record, keys.get(record), row));
    }
    // The sort keeps the order of arrival within a key.
    latest.sort((one, other) -> KeyMaker.compare(one.key, one.keyRow, other.key, other.keyRow));
    return IntStream.range(0, latest.size())
        .filter(i -> i + 1 == latest.size() || !latest.get(i + 1).key.equals(latest.get(i).key))
        .mapToObj(latest::get)
        .toList();
  }

  private void write(int record, Key key, KeyList deleted) throws IOException {
    if (changes.isDelete(record)) {
      deleted.add(key);
    } else {
      parse(record);
      files.add(key, 0, () -> parse(record));
    }
  }

  private void parse(int record) {
    try {
      changes.readValue(record, decoder, files.row());
    } catch (IOException e) {
      throw unreadable("A record", e);
    }
  }

  private TableProblem unreadable(String which, IOException cause) {
    return new TableProblem(
        ProblemCode.DAMAGED_TOPIC,
        "%s in topic %s can't be applied: %s. Keep other producers off the topic, and run %s."
            .formatted(
                which, target.feed().topic(), cause.getMessage(), target.table().resyncCommand()));
  }

  @Override
  public void abandon() {
    files.abandon();
  }
}
