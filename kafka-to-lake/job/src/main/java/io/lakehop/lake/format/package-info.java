/**
 * Reads records as their producers write them, into changes whose values are not yet those of any
 * table. {@code decode} makes rows of them. {@link io.lakehop.lake.format.ChangeFormat} says how to
 * add a format.
 */
package io.lakehop.lake.format;
