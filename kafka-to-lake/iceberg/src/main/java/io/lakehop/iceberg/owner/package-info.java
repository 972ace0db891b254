/**
 * The one owner of each table, which applies every change exactly once. Writers hand it batches
 * with their offsets, and it hands them to {@code Committer}, and lets an {@code AfterCommit}
 * publish.
 */
package io.lakehop.iceberg.owner;
