"""The logs and tables that evaluation tools write, one module a tool."""
