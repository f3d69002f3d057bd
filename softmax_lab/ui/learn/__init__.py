"""The parts of the front door and of the Course page, and the modes that teachers use."""
