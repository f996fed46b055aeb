"""Made-up mail and small servers on loopback, for `mailsorter demo` and for the tests."""
