"""From typed columns to a matrix: one `ColumnEncoder` for each kind of column, joined by an `Encoder`."""
