"""Applying a model to a table: predictions, reasons, notes, drift and the columns' effects."""
