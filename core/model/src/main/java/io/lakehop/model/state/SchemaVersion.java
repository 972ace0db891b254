package io.lakehop.model.state;

import io.lakehop.model.schema.TableSchema;

/** Announces a version of a table's schema, before any row of that version. */
public record SchemaVersion(TableSchema schema) implements ControlRecord {}
