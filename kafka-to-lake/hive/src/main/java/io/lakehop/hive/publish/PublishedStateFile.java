package io.lakehop.hive.publish;

import static io.lakehop.iceberg.table.ForwardingOperations.operationsOf;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;

/**
 * Stores a {@link PublishedState} as a JSON file, which a ledger property points to. A write
 * succeeds only if the property still names the file last read, which fences a second publisher.
 */
final class PublishedStateFile {
  static final String FOLDER = HiveFolder.PRIVATE + "/published";

  private static final String POINTER = "lakehop.published";
  private static final int MOST_ATTEMPTS = 20;
  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private final Table ledger;
  private final HiveFolder folder;
  private String name = "";
  private PublishedState state = PublishedState.NOTHING;

  /** Another publisher wrote first. */
  static final class Overtaken extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  PublishedStateFile(Table ledger, HiveFolder folder) {
    this.ledger = ledger;
    this.folder = folder;
  }

  PublishedState state() {
    return state;
  }

  String name() {
    return name;
  }

  /** Refreshes the ledger, and returns whether another publisher has changed the state. */
  boolean refresh() throws IOException {
    for (int attempt = 1; ; attempt++) {
      ledger.refresh();
      String current = ledger.properties().getOrDefault(POINTER, "");
      if (current.equals(name)) {
        return false;
      }
      try (InputStream in = folder.files().open(path(current))) {
        state = parse(in);
        name = current;
        return true;
      } catch (FileNotFoundException replacedMeanwhile) {
        if (attempt == MOST_ATTEMPTS) {
          throw replacedMeanwhile;
        }
      }
    }
  }

  /** Fences a publisher that was paused, before a step that can't be made conditional. */
  void checkIsLatest() {
    ledger.refresh();
    if (!ledger.properties().getOrDefault(POINTER, "").equals(name)) {
      throw new Overtaken();
    }
  }

  static PublishedState parse(InputStream in) throws IOException {
    JsonNode json = JSON.readTree(in);
    if (json.path("format").asInt() > PublishedState.FORMAT) {
      throw new TableProblem(
          ProblemCode.LATER_RELEASE, "A later release of Lakehop has written it. Upgrade Lakehop.");
    }
    return JSON.treeToValue(json, PublishedState.class);
  }

  void write(PublishedState next) throws IOException {
    String fresh = UUID.randomUUID() + ".json";
    try (OutputStream out = folder.files().create(path(fresh), false)) {
      out.write(JSON.writeValueAsBytes(next));
    }
    point(fresh);
    String old = name;
    name = fresh;
    state = next;
    if (!old.isEmpty()) {
      folder.files().delete(path(old), false);
    }
  }

  /** Retries, since the owner's commits to the ledger conflict with this one harmlessly. */
  private void point(String fresh) {
    TableOperations operations = operationsOf(ledger);
    for (int attempt = 1; ; attempt++) {
      TableMetadata base = operations.refresh();
      if (!base.property(POINTER, "").equals(name)) {
        throw new Overtaken();
      }
      try {
        operations.commit(
            base, TableMetadata.buildFrom(base).setProperties(Map.of(POINTER, fresh)).build());
        return;
      } catch (CommitFailedException e) {
        if (attempt == MOST_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private Path path(String file) {
    return new Path(folder.resolve(FOLDER), file);
  }
}
