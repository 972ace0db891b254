package io.lakehop.iceberg.write;

import io.lakehop.iceberg.index.KeyList;
import java.io.Serializable;
import org.apache.iceberg.DataFile;

/** A new data file, and its rows' keys in order. An append-only table's files have no keys. */
public record NewFile(DataFile file, KeyList keys) implements Serializable {}
