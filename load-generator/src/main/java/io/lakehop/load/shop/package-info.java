/**
 * A seeded sample shop that is filled and then changed. It writes to MySQL for hop 1, or straight
 * to a pipeline's topics for hop 2.
 */
package io.lakehop.load.shop;
