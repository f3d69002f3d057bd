"""From a table and the specs to a fitted model: the dataset, its splits, the search and the final fit."""
