package io.lakehop.cdc.sweep;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.position.Operation;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.StreamedRows;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.encode.SnapshotEncoder;
import io.lakehop.mysql.mask.HashKey;
import io.lakehop.mysql.snapshot.ChunkRead;
import io.lakehop.mysql.snapshot.CommitVisibility;
import io.lakehop.mysql.snapshot.KeySql;
import io.lakehop.mysql.snapshot.ReadResult;
import io.lakehop.mysql.snapshot.ReadTask;
import io.lakehop.mysql.snapshot.SessionPool;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;

/**
 * Checks a configured key that MySQL does not keep unique. It collects the keys that the topic has
 * inserted or deleted, and asks MySQL for their rows. Two rows under one key are a duplicate. A row
 * whose key the topic has deleted shared that key with another row for a while, and must be sent
 * again.
 */
public final class KeyLookup extends ReadTask {
  private static final long MOST_KEY_BYTES = 64 << 20;
  private static final int KEYS_PER_QUERY = 500;
  private static final int MOST_LOST_BYTES = 16 << 20;

  private final KafkaClients clients;
  private final SessionPool sessions;
  private final ChunkRead.Source source;
  private final Feed feed;
  private final List<Long> offsets;
  private final CommitVisibility visibility;
  private final KeySql sql;

  /** For each key, whether its last record deletes it. */
  private final Map<ByteBuffer, Boolean> deleted = new HashMap<>();

  private final List<EncodedRow> lost = new ArrayList<>();
  private long lostBytes;
  private volatile long scanNanos;

  /** Checks the records from {@code from} to the feed's ends, or as many as memory holds. */
  public KeyLookup(
      KafkaClients clients,
      SessionPool sessions,
      ChunkRead.Source source,
      Feed feed,
      List<Long> from,
      CommitVisibility visibility,
      Runnable wake) {
    super(wake);
    this.clients = clients;
    this.sessions = sessions;
    this.source = source;
    this.feed = feed;
    this.offsets = new ArrayList<>(Offsets.furthest(from, feed.firstOffsets()));
    this.visibility = visibility;
    this.sql = new KeySql(source.schema(), HashKey.of(source.schema(), source.config()));
  }

  /** How long MySQL took, if it had to scan the table. */
  public long scanNanos() {
    return scanNanos;
  }

  private boolean isByIndex() {
    return sql.canLookUp() && source.chunkRows() > 0;
  }

  @Override
  protected void read() {
    try (KafkaConsumer<byte[], byte[]> consumer = clients.consumer()) {
      collectKeys(consumer);
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
    sessions.use(
        session -> {
          try {
            lookUp(session);
          } catch (SQLException e) {
            throw session.explain(sql.withoutBounds(e));
          }
        });
  }

  private void collectKeys(KafkaConsumer<byte[], byte[]> consumer) {
    long bytes = 0;
    for (int partition = 0; partition < offsets.size(); partition++) {
      TopicPartition part = new TopicPartition(feed.topic(), partition);
      long end = feed.endOffsets().get(partition);
      consumer.assign(List.of(part));
      consumer.seek(part, offsets.get(partition));
      while (offsets.get(partition) < end && bytes < MOST_KEY_BYTES) {
        checkWanted();
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(20))) {
          if (record.offset() < end && note(record)) {
            bytes += record.key().length + BYTES_PER_ENTRY;
          }
        }
        offsets.set(partition, Math.min(end, consumer.position(part)));
      }
    }
  }

  /** Notes a record's key, and says whether the key is new to this lookup. */
  private boolean note(ConsumerRecord<byte[], byte[]> record) {
    ByteBuffer key = ByteBuffer.wrap(record.key());
    boolean isDelete = record.value() == null;
    if (RowHeaders.schemaVersion(record.headers()) == RowHeaders.EARLIER_GENERATION) {
      return false;
    }
    if (isDelete
        || RowHeaders.text(record.headers(), RowHeaders.OPERATION)
            .equals(Operation.INSERT.code())) {
      return deleted.put(key, isDelete) == null;
    }
    deleted.replace(key, false);
    return false;
  }

  private void lookUp(MySqlSession session) throws SQLException {
    BinlogPosition high = beginSnapshot(session, visibility, source.schema().table());
    List<ByteBuffer> keys = List.copyOf(deleted.keySet());
    long start = System.nanoTime();
    if (isByIndex() || (sql.canLookUp() && keys.size() <= KEYS_PER_QUERY)) {
      for (int from = 0; from < keys.size(); from += KEYS_PER_QUERY) {
        List<ByteBuffer> batch = keys.subList(from, Math.min(keys.size(), from + KEYS_PER_QUERY));
        examine(
            session.stream(sql.rowsAmong(batch.stream().map(Utils::toArray).toList())),
            Set.copyOf(batch),
            high);
      }
    } else if (!keys.isEmpty()) {
      examine(session.stream(sql.rowsAmong(List.of())), deleted.keySet(), high);
    }
    session.execute("COMMIT");
    scanNanos = isByIndex() ? 0 : System.nanoTime() - start;
    emit(new ReadResult.KeysChecked(high, lost, List.copyOf(offsets)));
  }

  private void examine(StreamedRows result, Set<ByteBuffer> wanted, BinlogPosition high)
      throws SQLException {
    SnapshotEncoder encoder = source.encoder();
    Set<ByteBuffer> found = new HashSet<>();
    Runnable checkWanted = this::checkWanted;
    while (result.next()) {
      checkWanted();
      source.limit().take(checkWanted);
      EncodedRow row = encoder.encode(result);
      ByteBuffer key = ByteBuffer.wrap(row.key());
      if (!wanted.contains(key) || !source.filter().keeps(row)) {
        continue;
      }
      if (!found.add(key)) {
        throw TableProblem.duplicateKey(source.schema());
      }
      if (deleted.getOrDefault(key, false)) {
        lost.add(row);
        lostBytes += row.value().length;
      }
      if (lostBytes > MOST_LOST_BYTES) {
        emitOrYield(new ReadResult.Rows(high, List.copyOf(lost), List.of()));
        lost.clear();
        lostBytes = 0;
      }
    }
    result.finish();
  }
}
