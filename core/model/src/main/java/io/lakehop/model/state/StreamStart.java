package io.lakehop.model.state;

import io.lakehop.model.schema.TableName;
import java.util.List;

/**
 * Where a stream's {@code start} led when it was first looked up. A table that is made later, or
 * made again, begins there too.
 *
 * @param start the setting, in its normal spelling
 */
public record StreamStart(TableName table, String topicId, String start, List<Long> offsets)
    implements ControlRecord {}
