/**
 * Failures and problems, with their codes and their messages for users. Both hops raise them, and
 * the control topic carries them to {@code status} and the metrics.
 */
package io.lakehop.model.error;
