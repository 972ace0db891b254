package io.lakehop.iceberg.table;

import io.lakehop.model.config.PartitionField;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.error.TableProblem;
import java.io.Serializable;
import java.util.List;
import org.apache.iceberg.Schema;

/**
 * How a store turns a table's settings into the partitions of the Iceberg table that takes its
 * rows.
 */
public interface Partitioning extends Serializable {
  /**
   * Lays out a table that has these columns. It may add columns of its own.
   *
   * @throws TableProblem if the settings do not fit the columns
   */
  TableLayout layOut(Schema rows, Destination destination);

  /** The fields that the settings partition by. */
  List<PartitionField> fields(TableOptions options);

  /** Text that differs whenever rows would be cut differently. The table stores it. */
  String describe(TableOptions options);
}
