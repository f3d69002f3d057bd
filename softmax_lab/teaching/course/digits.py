"""Lessons on handwritten digits, where the weights can be looked at as pictures."""

from softmax_lab.teaching.course.lesson import Lesson

LESSONS = (
    Lesson(
        slug="templates",
        title="Weights are templates",
        idea="A handwritten digit is 784 pixels, so each class has 784 weights. Laid out as a picture, they are the "
        "class's **template**: blue where ink counts for it, orange where it counts against.",
        question="What will the middle of the template for 0 look like?",
        choices=("Blue", "Blank", "Orange"),
        answer=2,
        task="Press play, and compare the middles of 0 and 1.",
        explanation="Ink in the middle is evidence against a 0, and for a 1. A template is not the average digit: it "
        "marks what sets its class apart. A logit is the picture times the template, summed over the pixels.",
        picture="templates",
        playback="first step",
        link="data=digits&optimiser=batch&steps=100&l2=0.01&test_share=0.5",
        section=8,
    ),
    Lesson(
        slug="digit-decay",
        title="Digits with and without weight decay",
        idea="With 7,850 weights and no penalty, the model gets every one of its 2,500 training digits right.",
        question="Weight decay will cost it some of those. What about the test digits?",
        choices=("It gets more of them right", "It gets fewer right", "No change"),
        answer=0,
        task="Raise λ to 0.01, and compare the two sets of templates. Then go on to 1.",
        explanation="Without decay the templates are speckled, as single pixels are used to memorise single digits. "
        "At λ = 0.01 they show strokes, and test accuracy rises from about 88% to 90%. At 1 they look like average "
        "digits, and it falls again.",
        picture="two templates",
        link="data=digits&optimiser=lbfgs&l2=0&test_share=0.5",
        controls=("l2",),
        section=8,
    ),
)
