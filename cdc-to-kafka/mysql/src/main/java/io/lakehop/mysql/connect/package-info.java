/**
 * Opens JDBC connections to MySQL, and sets up TLS for them and for the binlog. It takes the {@code
 * mysql} section of the config, and hands sessions and query results to the packages that read the
 * server.
 */
package io.lakehop.mysql.connect;
