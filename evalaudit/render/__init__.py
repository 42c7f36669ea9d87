"""Results as tables, Markdown, JSON, CSV and plots. Nothing here computes a statistic."""
