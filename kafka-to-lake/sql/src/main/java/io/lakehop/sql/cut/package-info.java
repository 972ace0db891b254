/**
 * Chooses the snapshots at which a query's Iceberg tables stand at one cut. It takes their
 * histories and hop 2's progress, and hands the choice to batch queries and to changelog sources.
 */
package io.lakehop.sql.cut;
