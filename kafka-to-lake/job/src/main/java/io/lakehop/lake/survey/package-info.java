/** Finds which tables the topics of a stream hold, and which records are each one's. */
package io.lakehop.lake.survey;
