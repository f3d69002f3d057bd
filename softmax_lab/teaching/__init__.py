"""What the learner's pages show: the course, the formulas, and a run's loss surface, decision regions and rivals."""
