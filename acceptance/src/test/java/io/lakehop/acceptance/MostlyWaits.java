package io.lakehop.acceptance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Order;

/**
 * Marks a test class that leaves the cores idle for much of its time. One thread takes classes from
 * the start of the order and the other from its end, so these run beside the long and busy ones
 * that come first.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Order(Integer.MAX_VALUE)
@interface MostlyWaits {}
