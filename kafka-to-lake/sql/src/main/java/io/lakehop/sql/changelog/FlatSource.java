package io.lakehop.sql.changelog;

import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;

/** A Flink SQL source that builds its own stream, and reads only the columns that a query uses. */
public interface FlatSource
    extends ScanTableSource, SupportsProjectionPushDown, DataStreamScanProvider {
  @Override
  default ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    return this;
  }

  @Override
  default boolean supportsNestedProjection() {
    return false;
  }
}
