package io.lakehop.cdc.server;

import io.lakehop.contract.wire.TableSchema;
import io.lakehop.contract.wire.TableTraits;

/** All that hop 1 knows of how a table is defined. */
public record Definition(TableSchema schema, TableTraits traits) {}
