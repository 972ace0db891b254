/**
 * Runs a mock of S3 for the acceptance tests. Hop 2 writes its files there, and the tests' readers
 * read them back.
 */
package io.lakehop.s3;
