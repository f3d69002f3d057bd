"""Lessons on the model itself, by hand and before any matrix."""

from softmax_lab.teaching.course.lesson import Lesson

LESSONS = (
    Lesson(
        slug="softmax",
        title="From logits to probabilities",
        idea="Which species is this penguin? The model gives each class a raw score, its **logit**. **Softmax** turns "
        "the logits into probabilities.",
        question="You raise Adelie's logit and leave the others alone. What happens to Gentoo's probability?",
        choices=("It stays the same", "It falls", "It rises"),
        answer=1,
        task="Drag Adelie's logit up and down. Then see whether you can make any probability negative.",
        explanation="exp makes every logit positive, and dividing by the sum makes them add up to 100%. So one class "
        "gains only what the others lose. The class with the largest probability, the **argmax**, is the prediction ŷ.",
        picture="logits",
        section=1,
    ),
    Lesson(
        slug="loss",
        title="How wrong is it? The loss",
        idea="To learn, the model needs one number for how wrong it is. The **loss** is −log of the probability that "
        "it gave to the true class.",
        question="The true class gets 1% in place of 10%. What happens to the loss?",
        choices=("It doubles", "It grows tenfold", "Nothing: both are wrong"),
        answer=0,
        task="Drag the logits until the true class has about 10%, then about 1%. Then bring the loss close to zero.",
        explanation="It goes from 2.3 to 4.6. The loss is near zero when the model is sure and right, and has no limit "
        "when it is sure and wrong. Averaged over many rows, it is called the **cross-entropy**.",
        picture="loss",
        section=2,
    ),
    Lesson(
        slug="weights",
        title="Weights are arrows",
        idea="Where do logits come from? Each class has an arrow of **weights** θ. The further a penguin x lies along "
        "that arrow, the larger the class's logit, θ·x.",
        question="The prediction changes at a **decision boundary**. What shapes can it take?",
        choices=("Any curve", "Circles round the arrows' tips", "Straight lines only"),
        answer=2,
        task="Drag each arrow towards its own penguins until all 12 are correct. Then get the loss below 0.10.",
        explanation="Two classes tie where (θ₁ − θ₂)·x = 0, which is a straight line. Longer arrows make the model "
        "surer. A full model also adds an intercept to each logit, so its lines need not meet in the middle.",
        picture="arrows",
        section=1,
    ),
    Lesson(
        slug="descent",
        title="Let gradient descent do it",
        idea="The thin arrows point the way that lowers the loss fastest, against its **gradient**. **Gradient "
        "descent** takes a small step that way, looks again, and repeats.",
        question="Once all 12 penguins are correct, what does gradient descent do?",
        choices=("It stops at once", "It lengthens the arrows", "It shortens the arrows"),
        answer=1,
        task="Press Start again, then One step a few times, then Run. Drag an arrow astray and run it once more.",
        explanation="It lowers the loss, not the count of mistakes. Longer arrows are surer of the right answers, so "
        "the loss goes on falling. The steps shrink as it does, because little is left to correct.",
        picture="descent",
        section=4,
    ),
)
