package io.lakehop.verify.compare;

import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.schema.TableName;

/**
 * A lake table that is being verified.
 *
 * @param asShown for a Hive table, whether what counts is what it shows and not what its ledger
 *     holds
 */
record Watched(TableName table, LakeTableId place, boolean asShown) {}
