"""Looking at data: an overview of a table, and a model's probabilities over a plane."""
