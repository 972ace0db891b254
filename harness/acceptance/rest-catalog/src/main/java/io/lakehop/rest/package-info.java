/**
 * Runs an Iceberg REST catalog for the acceptance tests. Hop 2 commits through it, and the tests'
 * readers load tables from it.
 */
package io.lakehop.rest;
