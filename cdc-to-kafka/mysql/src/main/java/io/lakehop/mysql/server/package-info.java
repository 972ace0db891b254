/**
 * Inspects the server's replication, retention and durability, and finds where to resume its
 * binlog. It queries MySQL through {@code connect} and {@code binlog}, and hands its findings to
 * the job and to {@code lakehop check}.
 */
package io.lakehop.mysql.server;
