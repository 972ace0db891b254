/**
 * Opens the lake's stores, and creates, inspects or takes over their tables. Hop 2's job hands it a
 * {@code Destination}, and it hands the Iceberg table to the writers and the table's owner.
 */
package io.lakehop.iceberg.catalog;
