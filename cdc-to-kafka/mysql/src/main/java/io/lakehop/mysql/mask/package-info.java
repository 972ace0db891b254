/**
 * Excludes and masks columns, so that their values never reach Kafka. It applies the config's
 * column rules for {@code schema}, and gives {@code encode} and {@code snapshot} the keys to hash
 * and encrypt with.
 */
package io.lakehop.mysql.mask;
