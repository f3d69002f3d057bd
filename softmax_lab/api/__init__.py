"""The commands as Python functions, on a DataFrame or a path. The command line calls the same code."""
