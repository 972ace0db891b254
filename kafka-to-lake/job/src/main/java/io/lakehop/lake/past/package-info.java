/**
 * Writes the rows that depend on those before them: in tables that keep deleted rows or every
 * version, and in mirrors whose records leave values out. It runs within the owner's commit, where
 * it merges a topic's records with the rows that they replace.
 */
package io.lakehop.lake.past;
