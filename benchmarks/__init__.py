"""Times evalaudit beside the fastest alternatives. Run it with `make bench`."""
