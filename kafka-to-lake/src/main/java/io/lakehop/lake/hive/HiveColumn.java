package io.lakehop.lake.hive;

import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import org.apache.iceberg.types.Type;

/**
 * A column of a Hive table's files.
 *
 * @param position where it stands in a row of the ledger's schema
 */
public record HiveColumn(String name, Type type, int position) {

  /** As the metastore spells it. */
  public String hiveType() {
    return switch (type.typeId()) {
      case BOOLEAN, FLOAT, DOUBLE, DATE, STRING, BINARY -> type.toString();
      case INTEGER -> "int";
      case LONG -> "bigint";
      case DECIMAL -> type.toString().replace(" ", "");
      case TIMESTAMP -> "timestamp";
      default ->
          throw new TableProblem(
              ProblemCode.UNFIT_LAKE_TABLE,
              "Column %s has type %s, which Lakehop does not write to Hive.".formatted(name, type));
    };
  }
}
