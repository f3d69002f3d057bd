"""Lessons on training: what gradient descent does on whole tables, and what it needs."""

from softmax_lab.teaching.course.lesson import Lesson

LESSONS = (
    Lesson(
        slug="test-set",
        title="Test on rows it has not seen",
        idea="Now for 342 penguins. Gradient descent sees only the filled points, the **training set**. The hollow "
        "ones are the **test set**, kept back to judge it.",
        question="It never sees the test set. What will happen to the loss there?",
        choices=("It stays high", "It falls with the training loss", "It falls to zero"),
        answer=1,
        task="Press play. Then point at a penguin near a boundary to see its probabilities.",
        explanation="What it learns holds for new penguins too: test accuracy goes from 6% to about 95%. The loss "
        "stays above zero because the species overlap, and there the honest answer is to be unsure.",
        picture="regions",
        playback="first step",
        link="data=bills&steps=500",
        section=2,
    ),
    Lesson(
        slug="bowl",
        title="The loss is a bowl",
        idea="Every choice of weights has a loss. Drawn as a height over two of the weights, it makes a **loss "
        "surface**, and gradient descent walks down it.",
        question="Start from other weights. Where does the walk end?",
        choices=("At the same lowest loss", "In another dip, higher up", "It is a matter of luck"),
        answer=0,
        task="Switch between the random start and the start from zero. Compare where the paths end.",
        explanation="The loss of softmax regression is **convex**: one bowl, with no false bottom to get stuck in. "
        "Deep networks use the same softmax and the same loss, but have no such promise.",
        picture="surface",
        link="data=bills&rate=0.5&steps=200&l2=0.2&view=loss&slice=weights&weight_across=1&weight_up=8",
        controls=("start",),
        section=5,
    ),
    Lesson(
        slug="learning-rate",
        title="The learning rate",
        idea="Each step is the gradient times the **learning rate** α. A small α creeps down the bowl, and a larger "
        "one strides.",
        question="So is a larger α always faster?",
        choices=("Yes", "No: it stops helping", "No: it can raise the loss"),
        answer=2,
        task="Raise α to 3, and then to 30. The grey curve is your previous run.",
        explanation="At 3 it nears the bottom in five steps. At 30 each step jumps across the bowl and lands high on "
        "its far side, so the boundaries swing and never settle.",
        picture="regions",
        playback="play",
        link="data=overlapping&data_rows=500&data_classes=3&rate=0.2&steps=50",
        controls=("rate",),
        section=4,
    ),
    Lesson(
        slug="scaling",
        title="Why scaling matters",
        idea="In these wines, proline runs to 1,680 while hue stays near 1. **Standardising** shifts and scales every "
        "column to mean 0 and spread 1.",
        question="Without it, can the right α still train this model in 200 steps?",
        choices=("Yes, a larger α", "Yes, a smaller α", "No α will do"),
        answer=2,
        task="Try α = 0.0001 and some others. Then standardise the columns, and set α to 0.5.",
        explanation="All the weights share one α. A step that is safe for proline barely moves the weights of hue, and "
        "a longer one overshoots. Standardised, the same 200 steps get over 95% of the test set right.",
        picture="regions",
        link="data=wine&optimiser=batch&rate=5e-06&standardise=0&plane=columns",
        controls=("rate", "standardise"),
        section=1,
    ),
)
