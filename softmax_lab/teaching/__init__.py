"""How a run learned: its losses step by step, what went wrong, the ground that it crossed, and its rivals."""
