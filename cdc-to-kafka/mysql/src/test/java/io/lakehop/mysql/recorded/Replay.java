package io.lakehop.mysql.recorded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.ResumePoint;
import io.lakehop.mysql.Fixtures;
import io.lakehop.mysql.binlog.BinlogDecoder;
import io.lakehop.mysql.binlog.BinlogListener;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.binlog.RowImage;
import io.lakehop.mysql.binlog.RowsEvent;
import io.lakehop.mysql.binlog.TableMap;
import io.lakehop.mysql.encode.BinlogEncoder;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.encode.ServerText;
import io.lakehop.mysql.encode.StaleSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Feeds recorded events to the decoder and the encoder, and keeps what comes out of them. */
final class Replay implements BinlogListener {
  /** A line for each thing that was heard, in the form of the scripts' {@code -->} lines. */
  final List<String> trace = new ArrayList<>();

  final List<Commit> commits = new ArrayList<>();
  final List<LoggedStatement> statements = new ArrayList<>();

  /** The end of each transaction. */
  final List<Stop> stops = new ArrayList<>();

  final BinlogDecoder decoder;

  private final Map<TableName, TableSchema> schemas = new HashMap<>();
  private final Map<String, Map<String, EncodedRow>> mirrors = new HashMap<>();
  private final Set<String> unknown = new HashSet<>();
  private final ServerText server;

  /** A place to resume at, and how many events and lines of the trace came before it. */
  record Stop(ResumePoint point, int events, int lines) {}

  Replay(Recording recording, ResumePoint start, ServerText server) {
    recording.facts().tables().forEach(table -> use(table.schema()));
    this.server = server;
    this.decoder = new BinlogDecoder(start, this);
  }

  Replay(Recording recording, ResumePoint start) {
    this(recording, start, recording.serverText());
  }

  static ResumePoint startOf(Recording recording) {
    return ResumePoint.at("", recording.facts().start(), null);
  }

  static Replay of(Recording recording) {
    return new Replay(recording, startOf(recording)).play(recording.events());
  }

  /** Encodes a table under this schema, in place of the recorded one. */
  Replay use(TableSchema schema) {
    schemas.put(schema.table(), schema);
    return this;
  }

  Replay play(List<byte[]> events) {
    for (int i = 0; i < events.size(); i++) {
      long ended = decoder.transactionCount();
      String file = decoder.position().file();
      decoder.accept(events.get(i));
      if (decoder.transactionCount() > ended) {
        trace.add("end");
        stops.add(new Stop(decoder.resumePoint(), i + 1, trace.size()));
      }
      if (!decoder.position().file().equals(file)) {
        trace.add("next file");
      }
    }
    return this;
  }

  /** The last row under each key, as a compacted topic would hold them. */
  Map<String, EncodedRow> mirror(String table) {
    return mirrors.computeIfAbsent(table, none -> new LinkedHashMap<>());
  }

  /** Whether the binlog told each change to the table as rows. */
  boolean isExact(String table) {
    return !unknown.contains(table);
  }

  @Override
  public void begin(Commit commit) {
    commits.add(commit);
  }

  @Override
  public boolean wants(TableName table) {
    return true;
  }

  @Override
  public void openedTogether(List<TableMap> tables) {
    trace.add(
        tables.stream()
            .map(map -> map.table().table())
            .sorted()
            .collect(Collectors.joining(" ", "opened ", "")));
  }

  @Override
  public void rows(RowsEvent event) {
    TableSchema schema = schemas.get(event.map().table());
    String table = schema.table().table();
    try {
      BinlogEncoder encoder =
          new BinlogEncoder(
              schema, event.map().columns(), Integer.MAX_VALUE, server, Fixtures.HASH_KEY);
      if (event.isComplete(encoder.width())) {
        event.forEachRow(
            (before, after) -> apply(table, event.operation(), encoder, before, after));
      } else {
        unknown.add(table);
        trace.add("incomplete " + table);
      }
    } catch (StaleSchema e) {
      unknown.add(table);
      trace.add("stale " + table + ": " + e.getMessage());
    }
  }

  private void apply(
      String table, Operation operation, BinlogEncoder encoder, RowImage before, RowImage after) {
    EncodedRow old = encoder.row(before);
    EncodedRow row = encoder.row(before, after);
    assertThat(encoder.key(before)).isEqualTo(old.key());
    assertThat(encoder.keyMayDiffer(before, after)).isEqualTo(!Arrays.equals(old.key(), row.key()));
    mirror(table).remove(text(old.key()));
    if (operation != Operation.DELETE) {
      mirror(table).put(text(row.key()), row);
    }
    String change =
        (operation == Operation.UPDATE ? text(old.value()) + " to " : "") + text(row.value());
    trace.add(operation + " " + table + " " + Recording.shorten(change));
  }

  static String text(byte[] json) {
    return new String(json, UTF_8);
  }

  /** Of a statement over several lines, the trace has only the first. */
  @Override
  public void statement(LoggedStatement statement) {
    statements.add(statement);
    trace.add("statement " + statement.sql().replaceFirst("(?s)\n.*", "..."));
  }

  @Override
  public void rowsUnknown(TableName table, String reason) {
    unknown.add(table.table());
    trace.add("unknown " + table.table() + ": " + reason);
  }

  @Override
  public void allRowsUnknown(String reason) {
    trace.add("all unknown: " + reason);
  }

  @Override
  public void serverCrashed() {
    trace.add("crashed");
  }
}
