/**
 * Formats a benchmark's results as text, JSON, HTML and SVG. {@code lakehop bench} hands it the
 * results, and it writes the files into the benchmark's folder.
 */
package io.lakehop.bench.report;
