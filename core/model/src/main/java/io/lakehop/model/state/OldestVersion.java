package io.lakehop.model.state;

import io.lakehop.model.schema.TableName;

/** Says that a mirror's topic has no record left of a schema version below this one. */
public record OldestVersion(TableName table, int version) implements ControlRecord {}
