"""From a table to a matrix. Each source learns from the training rows only, and remembers its column."""
