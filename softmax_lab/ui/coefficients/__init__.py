"""The parts of the Coefficients page."""
