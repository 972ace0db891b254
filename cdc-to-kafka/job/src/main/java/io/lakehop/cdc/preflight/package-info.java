/**
 * Checks, without changing anything, whether hop 1 can run and what its next start will do with
 * each table. It reads MySQL and the control topic before any data flows, and hands its findings to
 * {@code check} and to the job's start.
 */
package io.lakehop.cdc.preflight;
