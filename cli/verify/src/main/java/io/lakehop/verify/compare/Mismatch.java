package io.lakehop.verify.compare;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A key whose row differed, perhaps only by lag. The lake was read first, and MySQL after it.
 *
 * @param inMySql the row's digest, or null if there was no row; likewise {@code inLake}
 * @param lakeFile a hash of the name of the lake row's data file
 */
record Mismatch(List<String> key, @Nullable UUID inMySql, @Nullable UUID inLake, int lakeFile) {}
