import numpy as np
import pytest


def arc(x, y, width, height, start, stop):
    angles = np.radians(np.linspace(start, stop, 30))
    return np.column_stack([x + width * np.cos(angles), y + height * np.sin(angles)]).tolist()


@pytest.fixture(scope="session")
def drawings():
    """(digit, strokes), built of lines and arcs, with no use of the shapes that the reader was trained on."""
    return [
        (0, [arc(30, 50, 30, 50, 0, 360)]),
        (1, [[(5, 0), (5, 100)]]),
        (1, [[(0, 40), (35, 0), (35, 100)]]),
        (2, [[*arc(30, 25, 27, 25, 180, 400), (0, 100), (62, 100)]]),
        (3, [arc(25, 24, 28, 24, 200, 450) + arc(25, 74, 32, 26, 270, 520)]),
        (4, [[(5, 0), (0, 55), (60, 55)], [(45, 10), (45, 100)]]),
        (4, [[(45, 100), (45, 0), (0, 68), (65, 68)]]),
        (5, [[(55, 0), (10, 0), *arc(25, 70, 32, 30, 235, 510)]]),
        (6, [arc(50, 70, 48, 70, 270, 180) + arc(30, 73, 28, 27, 180, -180)]),
        (7, [[(0, 0), (60, 0), (20, 100)]]),
        (7, [[(0, 0), (55, 0), (25, 100)], [(15, 52), (65, 52)]]),
        (8, [arc(30, 23, 23, 23, 0, 360), arc(30, 73, 29, 27, 0, 360)]),
        (9, [[*arc(28, 25, 26, 25, 0, -360), (52, 100)]]),
        (9, [arc(28, 25, 26, 25, 0, -360) + arc(27, 72, 28, 28, 0, 160)]),
    ]
