/**
 * Turns the bytes of Kafka records into Iceberg rows, for {@code write}, which passes each record
 * in and writes the row to a file. A new stream format needs a constant in {@code
 * StreamConfig.Syntax} in {@code core/model} and a decoder here, as {@link StreamDecoder}
 * describes.
 */
package io.lakehop.lake.decode;
