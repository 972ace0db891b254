/**
 * Creates, checks and alters topics, and looks up their offsets and ACLs. Hop 1 prepares topics
 * here before it writes, and hop 2 finds here where to start reading.
 */
package io.lakehop.kafka.topic;
