package io.lakehop.iceberg.write;

import io.lakehop.iceberg.index.KeyList;
import java.io.Serializable;
import org.apache.iceberg.DataFile;

/** A data file, and the key of each of its rows in order, if its table has one. */
public record NewFile(DataFile file, KeyList keys) implements Serializable {}
