package io.lakehop.hive.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.metastore.MetastoreClient;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.TableComments;
import io.lakehop.model.error.TableProblem;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies a ledger's comments to its table in the metastore. */
final class HiveComments {
  private static final Logger LOG = LoggerFactory.getLogger(HiveComments.class);

  /** Tells which comments the table has, since a metastore may not give them back as they were. */
  static final String DIGEST = "lakehop.comments";

  private HiveComments() {}

  static void copy(
      org.apache.iceberg.Table ledger,
      MetastoreClient metastore,
      Destination destination,
      Runnable fence) {
    Table table =
        TableComments.areIn(ledger)
            ? metastore
                .table(destination.place().database(), destination.place().name())
                .orElse(null)
            : null;
    if (table == null || !Ownership.isOurs(destination, table.getParameters())) {
      return;
    }
    List<FieldSchema> fields =
        Stream.concat(table.getSd().getCols().stream(), table.getPartitionKeys().stream()).toList();
    Map<String, String> wanted =
        new TreeMap<>(Map.of("", ledger.properties().getOrDefault(TableComments.TABLE, "")));
    ledger
        .schema()
        .columns()
        .forEach(
            column ->
                wanted.put(HiveNames.of(column.name()), requireNonNullElse(column.doc(), "")));
    String digest =
        UUID.nameUUIDFromBytes((wanted + " " + fields.size()).getBytes(UTF_8)).toString();
    if (digest.equals(table.getParameters().put(DIGEST, digest))) {
      return;
    }
    if (table.getParameters().containsKey(Ownership.GIVEN)) {
      wanted.values().removeIf(String::isEmpty);
    }
    for (UnaryOperator<String> form : TableComments.forms()) {
      fields.stream()
          .filter(field -> wanted.containsKey(field.getName()))
          .forEach(
              field ->
                  field.setComment(
                      StringUtils.defaultIfEmpty(
                          form.apply(requireNonNull(wanted.get(field.getName()))), null)));
      if (wanted.containsKey("")) {
        table
            .getParameters()
            .compute(
                TableComments.TABLE,
                (key, old) ->
                    StringUtils.defaultIfEmpty(form.apply(requireNonNull(wanted.get(""))), null));
      }
      try {
        fence.run();
        metastore.run(
            thrift ->
                thrift.alter_table_with_environment_context(
                    table.getDbName(),
                    table.getTableName(),
                    table,
                    new EnvironmentContext(Map.of("DO_NOT_UPDATE_STATS", "true"))));
        return;
      } catch (TableProblem refused) {
        LOG.warn("The metastore did not take the comments of {}: {}", destination, refused.text());
      }
    }
  }
}
