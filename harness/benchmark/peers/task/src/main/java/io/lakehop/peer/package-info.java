/**
 * Holds the settings and the start signal that all peers share. The benchmark passes the settings
 * in an environment variable, and each peer's main class reads them here.
 */
package io.lakehop.peer;
