/**
 * Encodes rows as the JSON keys and values of their topics, to the same bytes for a snapshot and
 * for CDC. It takes row images from {@code binlog} and query rows from {@code snapshot}, and hands
 * encoded rows to the job.
 */
package io.lakehop.mysql.encode;
