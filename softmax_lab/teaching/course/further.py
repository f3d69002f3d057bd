"""Lessons for after the first hour: other optimisers, the lasso, and two classic recipes."""

from softmax_lab.teaching.course.lesson import Lesson

OVERLAPPING = "data=overlapping&data_rows=500&data_classes=3"

LESSONS = (
    Lesson(
        slug="confidence",
        title="Confidence is not accuracy",
        idea="Each hill is one class's probability. Strong weight decay keeps the weights small, so the hills rise "
        "gently.",
        question="With far less decay the model is far surer. Is it right more often?",
        choices=("Yes, far more often", "About as often", "No, far less often"),
        answer=1,
        task="Lower λ to 0.0001, and watch the test accuracy. Drag the picture to turn it.",
        explanation="The slopes become cliffs, but the hills cross in nearly the same places. Accuracy depends only on "
        "which logit is largest. The loss also asks whether the confidence is deserved.",
        picture="hills",
        link=f"{OVERLAPPING}&optimiser=lbfgs&l2=1&view=surfaces",
        controls=("l2",),
        section=6,
    ),
    Lesson(
        slug="divergence",
        title="Divergence",
        idea="At each step, weight decay multiplies the weights by 1 − αλ. Here λ = 0.1, so α = 1 keeps 90% of them.",
        question="What happens to the weights at α = 30?",
        choices=("They shrink to zero", "They flip sign and double", "They freeze"),
        answer=1,
        task="Set α to 30. Then step back through the run, and watch the weights' signs.",
        explanation="1 − αλ is now −2, so each step overshoots zero by more than it started from. The weights grow "
        "without end, and the run **diverges**. Keep αλ well below 2.",
        picture="weights",
        link=f"{OVERLAPPING}&rate=1&steps=20&l2=0.1",
        controls=("rate",),
        section=4,
    ),
    Lesson(
        slug="momentum",
        title="Momentum",
        idea="With **momentum**, each step keeps a share of the last one, like a ball that gathers speed.",
        question="Each step keeps 90% of the last. What happens at the bottom of the bowl?",
        choices=("It overshoots and comes back", "It stops dead", "It never gets there"),
        answer=0,
        task="Set the momentum to 0.5, and then to 0.9.",
        explanation="A little momentum gets down the bowl in fewer steps. A lot carries the weights past the bottom "
        "and back again before they settle.",
        picture="surface",
        link=f"{OVERLAPPING}&rate=1&steps=100&l2=0.03&start=random&view=loss",
        controls=("momentum",),
        section=4,
    ),
    Lesson(
        slug="race",
        title="A race of optimisers",
        idea="Gradient descent reads every row, one **epoch**, for each step. Stochastic gradient descent steps after "
        "every single row.",
        question="It gets down the bowl first, but then jitters. What will a tenth of the α do?",
        choices=("Faster, and calmer", "Slower, and wilder", "Slower, but calmer"),
        answer=2,
        task="Follow the green curve from left to right. Then lower α to 0.02.",
        explanation="Each row pulls its own way, and shorter steps average that out. Mini-batches do the same, which "
        "is why most networks use them. Newton's method knows the bowl's curvature, and needs the fewest epochs.",
        picture="race",
        link="data=overlapping&data_rows=2000&rate=0.2&view=race",
        controls=("rate",),
        section=4,
    ),
    Lesson(
        slug="lasso",
        title="The diamond and the circle",
        idea="A penalty is a budget for the weights. Weight decay (L2) allows a circle, and the **lasso** (L1) a "
        "diamond. The fit is the allowed point of lowest loss.",
        question="As the budget shrinks, where does the weaker weight θ₂ become exactly zero?",
        choices=("In the circle", "In the diamond", "In both"),
        answer=1,
        task="Shrink the budget slowly, and watch where each shape touches the loss's contour.",
        explanation="The diamond's corners stick out along the axes, so a contour often meets a corner first, and "
        "there a weight is exactly zero. The circle has no corners: θ₂ gets small, but stays.",
        picture="diamond",
    ),
    Lesson(
        slug="selection",
        title="The lasso chooses columns",
        idea="These wines have 13 measurements. A column whose weights are all zero need not be measured at all.",
        question="The lasso drops 7 of the 13 columns. How many test wines does it still get right?",
        choices=("About a third", "About two thirds", "About nine in ten"),
        answer=2,
        task="Raise the penalty until the lasso has six columns left.",
        explanation="Weight decay shrinks every column and drops none. The lasso drops them one by one, and the few "
        "that stay carry most of what the rest knew. Automatic training can do this for your own table.",
        picture="lasso",
        link="data=wine&optimiser=lbfgs",
    ),
    Lesson(
        slug="classic-blobs",
        title="Four blobs by gradient descent",
        idea="A classic first program: 1,000 steps on raw columns from a random start, with α = 0.1 and λ = 0.01. Its "
        "published test accuracy is 0.9952.",
        question="The start is random. How much does the test accuracy depend on it?",
        choices=("By under half a point", "By several points", "Some starts fail"),
        answer=0,
        task="Press play. Then change the seed a few times.",
        explanation="Every start walks down the same bowl. After 1,000 steps none has quite reached the bottom, which "
        "leaves a few of the 1,250 test points to chance.",
        picture="regions",
        link="data=blobs&rate=0.1&steps=1000&l2=0.01&start=random&standardise=0&test_first=1",
        controls=("seed",),
        section=9,
        recipe=True,
    ),
    Lesson(
        slug="classic-digits",
        title="Digits by stochastic gradient descent",
        idea="A classic second program: 100,000 steps of one digit each, on raw pixels from 0 to 255, with α = 1e-6 "
        "and λ = 0.01. A third of the digits are the test set.",
        question="Why is α so tiny?",
        choices=("There are ten classes", "The pixels are not scaled", "There are so many steps"),
        answer=1,
        task="Press play to see the templates form. Then try α = 0.001, and watch the test loss.",
        explanation="Pixels 255 times as large make both the gradient and its effect on the logits 255 times as large. "
        "So α = 1e-6 here acts as 0.065 would on pixels from 0 to 1, and 0.001 is far too much.",
        picture="templates",
        link="data=digits&optimiser=stochastic&rate=1e-06&steps=100000&l2=0.01&test_share=0.333333&standardise=0",
        controls=("rate",),
        section=9,
        recipe=True,
    ),
)
