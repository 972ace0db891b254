package io.lakehop.iceberg.table;

import io.lakehop.model.config.PartitionField;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.error.TableProblem;
import java.io.Serializable;
import java.util.List;
import org.apache.iceberg.Schema;

/** Turns a table's settings into the partitioning of its Iceberg table or ledger. */
public interface Partitioning extends Serializable {
  /** Lays out a table, and may add columns. Throws {@link TableProblem} for unfit settings. */
  TableLayout layOut(Schema rows, Destination destination);

  /** The fields that the settings partition by. */
  List<PartitionField> fields(TableOptions options);

  /** Text that differs whenever rows would be partitioned differently. The table stores it. */
  String describe(TableOptions options);
}
