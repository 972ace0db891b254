/**
 * Applies a topic to a lake table again, in one commit and without Flink. It reads with {@code
 * consume}, writes files with {@code write}, and hands them to the Iceberg module's {@code
 * Committer}.
 */
package io.lakehop.lake.replay;
