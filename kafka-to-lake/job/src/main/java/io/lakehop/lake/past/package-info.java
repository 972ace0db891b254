/**
 * Writes the tables that keep deleted rows or every version of a row. It runs within the owner's
 * commit, where it merges a topic's records with the rows that they replace.
 */
package io.lakehop.lake.past;
