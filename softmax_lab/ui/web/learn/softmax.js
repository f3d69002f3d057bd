// Softmax regression without intercepts, for the panels that update during a drag. Tests hold it to softmax_core.
// theta is [class][feature], X is [row][feature], and y holds each row's class.

const sum = (values) => values.reduce((total, value) => total + value, 0);
const argmax = (values) => values.indexOf(Math.max(...values));

/** Probabilities from logits. */
function softmax(logits) {
  const largest = Math.max(...logits);
  const powers = logits.map((logit) => Math.exp(logit - largest));
  const total = sum(powers);
  return powers.map((power) => power / total);
}

/** Each class's logit for the features x. */
function logitsOf(theta, x) {
  return theta.map((weights) => sum(weights.map((weight, feature) => weight * x[feature])));
}

/** The mean cross-entropy. */
function meanLoss(theta, X, y) {
  return sum(X.map((x, row) => -Math.log(softmax(logitsOf(theta, x))[y[row]]))) / X.length;
}

/** The weights after one step of gradient descent with that learning rate. */
function descentStep(theta, X, y, rate) {
  const errors = X.map((x, row) => softmax(logitsOf(theta, x)).map((p, label) => p - Number(label === y[row])));
  const gradient = (label, feature) => sum(X.map((x, row) => errors[row][label] * x[feature])) / X.length;
  return theta.map((weights, label) => weights.map((weight, feature) => weight - rate * gradient(label, feature)));
}
