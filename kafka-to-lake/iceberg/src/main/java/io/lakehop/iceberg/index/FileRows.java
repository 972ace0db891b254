package io.lakehop.iceberg.index;

import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/** Some rows of a data file, by their positions. */
public record FileRows(DataFile file, RoaringBitmap positions) {}
