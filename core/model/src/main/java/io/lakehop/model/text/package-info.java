/**
 * Formats tables, JSON and advice for people. The commands hand it their results to print, and all
 * modules use it to word their messages.
 */
package io.lakehop.model.text;
