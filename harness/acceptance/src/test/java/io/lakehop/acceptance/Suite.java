package io.lakehop.acceptance;

/**
 * Tells a test whether {@code -Pfull} is on. A whole test that is too slow for the default suite is
 * tagged {@code full} instead; this class serves the tests that run in both suites, at two sizes.
 */
final class Suite {
  private Suite() {}

  static boolean isFull() {
    return !System.getProperty("lakehop.excludedTests", "full").equals("full");
  }
}
