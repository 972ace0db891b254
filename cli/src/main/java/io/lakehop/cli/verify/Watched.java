package io.lakehop.cli.verify;

import io.lakehop.contract.wire.TableName;
import io.lakehop.lake.catalog.Place;

/**
 * A lake table that is being verified.
 *
 * @param asShown for a Hive table, whether what counts is what it shows and not what its ledger
 *     holds
 */
record Watched(TableName table, Place place, boolean asShown) {}
