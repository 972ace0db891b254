package io.lakehop.verify.compare;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A key whose row differed. The lake was read first and MySQL after it.
 *
 * @param inMySql the row's digest, or null if there was none; likewise {@code inLake}
 * @param lakeFile stands for the file that held the lake's row
 */
record Suspect(List<String> key, @Nullable UUID inMySql, @Nullable UUID inLake, int lakeFile) {}
