"""What the learner's pages show: the course, the formulas, loss surfaces, decision regions and the optimiser race."""
