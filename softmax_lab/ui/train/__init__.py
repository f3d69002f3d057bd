"""The parts of the Train page. The course uses its controls and pictures too."""
