"""Lessons on doing well on new rows: richer features, overfitting, and the penalty that holds it back."""

from softmax_lab.teaching.course.lesson import Lesson

NOISY_MOONS = "data=moons&data_rows=100&data_classes=2&data_noise=3&optimiser=lbfgs&l2=1e-08&test_share=0.5"

LESSONS = (
    Lesson(
        slug="features",
        title="When straight lines fail",
        idea="No straight line parts two rings. But we choose the **features** that the model reads: degree 2 adds "
        "x1², x2² and x1 × x2 to x1 and x2.",
        question="The model is the same, with more features. Can it now part the rings?",
        choices=("Yes, almost perfectly", "Only a little better", "No: it is still linear"),
        answer=0,
        task="Set the polynomial degree to 2.",
        explanation="A circle is a linear boundary in x1² and x2². The logits are still weighted sums and the loss is "
        "still a bowl, yet test accuracy goes from under 50% to over 95%.",
        picture="regions",
        link="data=rings&data_rows=500&data_classes=3&optimiser=lbfgs",
        controls=("degree",),
        section=1,
    ),
    Lesson(
        slug="overfitting",
        title="Overfitting",
        idea="More features let a boundary bend more. Here there are only 50 training points, and they are noisy.",
        question="At degree 8 the training loss reaches zero. What does the test loss do?",
        choices=("It reaches zero too", "It stays about the same", "It soars"),
        answer=2,
        task="Raise the degree to 8. Press play to watch the two losses part.",
        explanation="The boundary wraps itself round single points, and the model is sure of every bend. That is "
        "**overfitting**: it has learned the noise. Only rows that it never saw can reveal it.",
        picture="regions",
        link=NOISY_MOONS,
        controls=("degree",),
        section=6,
    ),
    Lesson(
        slug="weight-decay",
        title="Weight decay",
        idea="Sharp bends need large weights. **Weight decay** adds a penalty, (λ/2) Σ θ², to the loss, so every "
        "weight has to earn its size.",
        question="You raise λ. What happens to the training loss?",
        choices=("It rises", "It falls", "It stays at zero"),
        answer=0,
        task="Raise λ to 0.0001, then to 0.03, then all the way. Watch the boundary and the depth of the colours.",
        explanation="The training loss only rises. But the test loss falls steeply at first, as the boundary smooths "
        "and the model grows less sure. Too strong a λ flattens every probability, and both losses are high.",
        picture="regions",
        link=f"{NOISY_MOONS}&degree=8",
        controls=("l2",),
        section=6,
    ),
    Lesson(
        slug="validation",
        title="Choosing λ fairly",
        idea="If the test set chose λ, it would no longer be unseen. So parts of the training set take turns as a "
        "**validation set**, to judge each λ.",
        question="Which λ has the lowest loss on the rows that were fitted?",
        choices=("The best one for new rows", "Always the weakest", "Always the strongest"),
        answer=1,
        task="Move λ to the lowest point of the validation curve, and watch the boundary.",
        explanation="The training loss always prefers the weakest λ, so it can't choose. The validation loss has a "
        "lowest point between overfitting and underfitting. The test set is used once, at the end.",
        picture="validation",
        link=f"{NOISY_MOONS}&degree=8&l2=1e-05",
        controls=("l2",),
        section=6,
    ),
)
