"""Bytes to tables. Nothing here knows a command or a metric."""
