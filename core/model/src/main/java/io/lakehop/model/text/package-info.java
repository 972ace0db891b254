/**
 * Formats tables, JSON and advice for people, and scans JSON strings. The commands hand it their
 * results to print, and both hops use it for JSON rows.
 */
package io.lakehop.model.text;
