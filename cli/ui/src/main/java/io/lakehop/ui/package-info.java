/**
 * Serves the read-only status page of {@code lakehop ui}. It reads the status from Kafka and table
 * metadata from the lake, and hands them to the page's JavaScript as JSON.
 */
package io.lakehop.ui;
