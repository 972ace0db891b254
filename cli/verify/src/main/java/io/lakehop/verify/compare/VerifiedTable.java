package io.lakehop.verify.compare;

import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.config.Target;
import io.lakehop.model.schema.TableName;

/**
 * A lake table that is being verified.
 *
 * @param published for Hive, whether to verify the files that readers see rather than the ledger
 */
record VerifiedTable(TableName table, Target target, LakeTableId place, boolean published) {
  boolean isPublishedHive() {
    return published && place.isHive();
  }
}
