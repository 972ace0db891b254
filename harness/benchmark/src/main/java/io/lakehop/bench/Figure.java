package io.lakehop.bench;

import org.jspecify.annotations.Nullable;

/**
 * One measurement of whole commands.
 *
 * @param value null if the work failed, and {@code what} then says why
 */
public record Figure(Scenario work, String what, @Nullable Double value, String unit) {}
