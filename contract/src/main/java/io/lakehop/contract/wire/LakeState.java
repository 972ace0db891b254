package io.lakehop.contract.wire;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What hop 2 last reported of a table. It serves {@code status}; the table itself is the truth.
 *
 * @param generation the {@link Feed#generation} that the offsets belong to
 * @param offsets per partition, the next offset to apply
 * @param newRecords how many Kafka records were committed since the report before
 * @param problem why the table is blocked, and the fix
 */
public record LakeState(
    TableName table,
    String generation,
    List<Long> offsets,
    long rows,
    long newRecords,
    @Nullable String problem)
    implements ControlRecord {}
