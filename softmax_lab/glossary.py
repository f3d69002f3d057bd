"""The textbook's words and symbols, so that every page uses the same ones and explains them in the same way."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GlossaryEntry:
    """A term, its symbol if it has one, and its meaning in a sentence or two."""

    name: str
    symbol: str
    meaning: str

    @property
    def label(self) -> str:
        """The term as a control or an axis names it, such as "Learning rate α"."""
        return f"{self.name[0].upper()}{self.name[1:]} {self.symbol}".strip()


FEATURE = GlossaryEntry("feature", "x", "A number that the model reads from a row, such as a standardised column.")
WEIGHTS = GlossaryEntry(
    "weights",
    "Θ",
    "The numbers that training adjusts. Θ has a row θ for each class, and a column for the intercept and each feature.",
)
INTERCEPT = GlossaryEntry("intercept", "", "The part of a logit that depends on no feature. Also called the bias.")
LOGIT = GlossaryEntry("logit", "s", "A class's raw score for a row, s = θ·x. It can be any number.")
SOFTMAX = GlossaryEntry("softmax", "", "Turns logits into probabilities: take exp of each, then divide by their sum.")
PROBABILITY = GlossaryEntry("probability", "p", "How likely the model finds a class. A row's probabilities sum to 1.")
PREDICTION = GlossaryEntry("prediction", "ŷ", "The class with the largest probability, which is called the argmax.")
DECISION_BOUNDARY = GlossaryEntry(
    "decision boundary", "", "Where the two likeliest classes tie, so that the prediction changes as you cross it."
)
LOSS = GlossaryEntry(
    "loss", "L", "The cross-entropy: −log of the probability given to the true class, averaged over the rows."
)
LIKELIHOOD = GlossaryEntry(
    "likelihood", "", "The probability that the model gives to all the true labels together. A lower loss raises it."
)
GRADIENT = GlossaryEntry("gradient", "∇J", "The direction in which a change of the weights raises the loss fastest.")
GRADIENT_DESCENT = GlossaryEntry("gradient descent", "", "Training by repeated small steps against the gradient.")
LEARNING_RATE = GlossaryEntry("learning rate", "α", "Each step of gradient descent is α times the gradient.")
EPOCH = GlossaryEntry("epoch", "", "One pass over the training set.")
MOMENTUM = GlossaryEntry("momentum", "", "The share of each step that is carried into the next.")
CONVEX = GlossaryEntry("convex", "", "Shaped like a bowl, with no false bottom for descent to get stuck in.")
STANDARDISING = GlossaryEntry("standardising", "", "Shifting and scaling each column to mean 0 and spread 1.")
TRAINING_SET = GlossaryEntry("training set", "", "The rows that the weights are fitted to.")
VALIDATION_SET = GlossaryEntry("validation set", "", "Rows set aside from training to choose settings such as λ.")
TEST_SET = GlossaryEntry("test set", "", "Rows that neither fit nor choose anything, and so give an honest score.")
OVERFITTING = GlossaryEntry("overfitting", "", "Learning the training set's noise, which makes new rows go worse.")
WEIGHT_DECAY = GlossaryEntry(
    "weight decay", "λ", "The L2 penalty (λ/2) Σ θ². It pulls the weights towards zero, so the model is less sure."
)
PENALISED_LOSS = GlossaryEntry("penalised loss", "J", "The loss L plus the penalty. It is what training lowers.")
LASSO = GlossaryEntry("lasso", "", "The L1 penalty, on the weights' absolute sizes. It sets some to exactly zero.")

ENTRIES = tuple(entry for entry in list(globals().values()) if isinstance(entry, GlossaryEntry))
