/**
 * Sets up Hadoop's and AWS's clients for local disks, HDFS and S3, with their logins. Catalogs and
 * the Hive target hand it the lake's config, and read and write all files through those clients.
 */
package io.lakehop.iceberg.storage;
