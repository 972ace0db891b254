/**
 * Finds or downloads real servers, and runs them as child processes on loopback. The demo, the
 * benchmark and the tests start them here, and point pipelines at their ports.
 */
package io.lakehop.stack;
