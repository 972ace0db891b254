/**
 * Guards that keep an excluded or masked column from being sent because of a typo, a rename or a
 * copied table. They check each definition that comes from MySQL before the job, {@code check} or
 * {@code verify} uses it.
 */
package io.lakehop.cdc.mask;
