"""Training, judging, explaining, saving and applying models."""
