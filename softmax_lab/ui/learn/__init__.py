"""The parts of the Home and Course pages, and the modes that teachers use."""
