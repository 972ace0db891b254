package io.lakehop.model.state;

import io.lakehop.model.schema.TableName;
import java.util.List;

/**
 * The offsets to which a stream's {@code start} was first resolved. A lake table that is created or
 * rebuilt later starts there too.
 *
 * @param start the setting, in its normalized form
 */
public record StreamStart(TableName table, String topicId, String start, List<Long> offsets)
    implements ControlRecord {}
