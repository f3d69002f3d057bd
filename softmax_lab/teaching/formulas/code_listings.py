"""A run as short programs in NumPy, scikit-learn and PyTorch. Each reads the split and prints the app's numbers."""

import inspect
from collections.abc import Callable
from textwrap import dedent

from softmax_core import reference
from softmax_lab.teaching.formulas.reproduction import SPLIT_FILE, RunSettings
from softmax_lab.training.specs import ManualFit

OPEN_SPLIT = f'import numpy as np\n\nsplit = np.load("{SPLIT_FILE}")'
PUBLISHED_ACCURACY = {"gradient descent": 0.9952, "ten iterations": 0.9848}  # on the classic four-blobs dataset

_REPORT = 'print(f"L = {L:.4f}   J = {J:.4f}   test accuracy = {accuracy:.4f}")'
_GIVEN_WEIGHTS = 'theta = split["theta"]  # as the app\'s grouped lasso left them'
_WEIGHTED_GRADIENT = '''
    def gradient(theta: np.ndarray, X: np.ndarray, Y: np.ndarray, l2: float) -> np.ndarray:
        """∇J, (k, n+1), where each row of Y is one-hot times that row's weight."""
        errors = softmax(X @ theta.T) * Y.sum(axis=1, keepdims=True) - Y
        decay = l2 * theta
        decay[:, 0] = 0  # the intercepts are not penalised
        return errors.T @ X / len(Y) + decay
'''


def read_split(settings: RunSettings) -> str:
    """Return the code that unpacks an open `split` and names the settings. Every listing follows it."""
    matrices = 'X_train, X_test = split["X_train"].astype(float), split["X_test"].astype(float)  # features'
    if settings.sparse:
        matrices = """
            from scipy import sparse

            def matrix(name):
                parts = split[f"{name}_data"].astype(float), split[f"{name}_indices"], split[f"{name}_indptr"]
                return sparse.csr_array(parts, shape=(len(parts[2]) - 1, len(split["feature_names"])))

            X_train, X_test = matrix("X_train"), matrix("X_test")  # features
        """
    return _lines(
        matrices,
        'y_train, y_test = split["y_train"], split["y_test"]  # classes, numbered from 0',
        'w_train = split["w_train"]  # what each row weighs, with a mean of 1' if settings.weighted else "",
        f"(m, n), k = X_train.shape, {settings.classes}  # rows, features and classes",
        f"l2 = {settings.l2!r}  # weight decay λ",
    )


def numpy_listing(settings: RunSettings) -> str:
    """Return the method written out, with the functions of softmax_core/reference.py as they stand there."""
    descent = settings.descent
    functions = [inspect.getsource(function) for function in (reference.one_hot, reference.softmax, reference.loss)]
    functions.append(_WEIGHTED_GRADIENT if settings.weighted else inspect.getsource(reference.gradient))
    if settings.sparse:
        functions.append("""
            def add_intercept(features):
                return sparse.hstack([np.ones((features.shape[0], 1)), features], format="csr")
        """)
    else:
        functions.insert(0, inspect.getsource(reference.add_intercept))
    if settings.given_weights:
        training = _GIVEN_WEIGHTS
    elif descent is None:
        training = """
            from scipy.optimize import minimize

            def value_and_gradient(flat):
                theta = flat.reshape(k, n + 1)
                return loss(theta, X, Y, l2), gradient(theta, X, Y, l2).ravel()

            # The app went to the minimum of J. L-BFGS gets there in far fewer steps than gradient descent.
            limits = {"maxiter": 10_000, "ftol": 1e-13, "gtol": 1e-8}
            result = minimize(value_and_gradient, np.zeros(k * (n + 1)), jac=True, method="L-BFGS-B", options=limits)
            theta = result.x.reshape(k, n + 1)
        """
    elif descent.momentum:
        batch = ("X[rows], Y[rows]", _draw_rows(descent)) if _batch_size(descent) else ("X, Y", "")
        training = _lines(
            f"theta, velocity = {_initial_weights(settings)}, 0",
            f"random = np.random.default_rng({settings.seed})" if _batch_size(descent) else "",
            _loop(
                settings,
                batch[1],
                f"velocity = {descent.momentum!r} * velocity + gradient(theta, {batch[0]}, l2)  # momentum",
                f"theta = theta - {descent.rate!r} * velocity",
            ),
        )
    else:
        optimiser: Callable[..., object] = reference.gradient_descent
        arguments = f"rate={descent.rate!r}, steps={settings.steps}"
        if size := _batch_size(descent):
            optimiser, arguments = reference.stochastic_descent, f"{arguments}, batch_size={size}, seed={settings.seed}"
        functions.append(inspect.getsource(optimiser))
        training = _lines(
            f"theta = {_initial_weights(settings)}", f"theta = {optimiser.__name__}(theta, X, Y, l2, {arguments})"
        )
    labels = "one_hot(y_train, k) * w_train[:, None]" if settings.weighted else "one_hot(y_train, k)"
    return _paragraphs(
        *functions,
        inspect.getsource(reference.predict),
        f"X, Y = add_intercept(X_train), {labels}",
        training,
        _lines(
            "L, J = loss(theta, X, Y, 0), loss(theta, X, Y, l2)",
            "accuracy = np.mean(predict(theta, add_intercept(X_test)) == y_test)",
            _REPORT,
        ),
    )


def scikit_learn_listing(settings: RunSettings) -> str:
    """Return the same objective for LogisticRegression, which always goes to the minimum."""
    if not settings.l2:
        strength, penalty = "C = np.inf  # no penalty", "J = L"
    elif settings.classes == 2:
        strength = "C = 2 / (l2 * m)  # with two classes it fits the one vector θ₂ − θ₁, which doubles C"
        penalty = "J = L + l2 / 4 * np.sum(model.coef_**2)"
    else:
        strength = "C = 1 / (l2 * m)  # it sums the rows' losses where we average them, and multiplies them by C"
        penalty = "J = L + l2 / 2 * np.sum(model.coef_**2)"
    weights = ", sample_weight=w_train" if settings.weighted else ""
    training = _lines(
        strength,
        'model = LogisticRegression(C=C, solver="newton-cg", tol=1e-7, max_iter=1000)',
        f"model.fit(X_train, y_train{weights})",
    )
    if settings.given_weights:
        training = _lines(
            _GIVEN_WEIGHTS,
            "theta = theta[1:] - theta[0]  # with two classes it keeps one vector" if settings.classes == 2 else "",
            "model = LogisticRegression()",
            "model.classes_, model.intercept_, model.coef_ = np.arange(k), theta[:, 0], theta[:, 1:]",
        )
    return _paragraphs(
        "from sklearn.linear_model import LogisticRegression\nfrom sklearn.metrics import log_loss",
        training,
        _lines(
            f"L = log_loss(y_train, model.predict_proba(X_train){weights})",
            penalty,
            "accuracy = model.score(X_test, y_test)",
            _REPORT,
        ),
    )


def ten_iterations_listing() -> str:
    """Return the classic comparison: scikit-learn with its own defaults, stopped after ten iterations."""
    return _lines("""
        from sklearn.linear_model import LogisticRegression

        hurried = LogisticRegression(max_iter=10).fit(X_train, y_train)  # it warns that it has not converged
        print(f"test accuracy after 10 iterations = {hurried.score(X_test, y_test):.4f}")
    """)


def pytorch_listing(settings: RunSettings) -> str:
    """Return the same run as one linear layer under CrossEntropyLoss."""
    descent = settings.descent
    tensors = "X, X_new, y = torch.tensor(X_train), torch.tensor(X_test), torch.tensor(y_train)"
    if settings.sparse:
        tensors = """
            def tensor(features):
                cells = features.tocoo()
                return torch.sparse_coo_tensor(np.array(cells.coords), cells.data, cells.shape, check_invariants=True)

            X, X_new, y = tensor(X_train), tensor(X_test), torch.tensor(y_train)
        """
    criterion, loss = "torch.nn.CrossEntropyLoss()", "criterion(layer({X}), y{rows})"
    if settings.weighted:
        criterion, loss = 'torch.nn.CrossEntropyLoss(reduction="none")', f"(w{{rows}} * {loss}).mean()"
    full_loss, penalty = loss.format(X="X", rows=""), "l2 / 2 * layer.weight.square().sum()"
    start = f"theta = {_initial_weights(settings)}  # the app's starting point"
    if settings.given_weights:
        start, training = _GIVEN_WEIGHTS, ""
    elif descent is None:
        training = f"""
            optimiser = torch.optim.LBFGS(
                layer.parameters(), max_iter=5000, tolerance_change=1e-13, line_search_fn="strong_wolfe"
            )

            def penalised_loss():
                optimiser.zero_grad()
                J = {full_loss} + {penalty}
                J.backward()
                return J

            optimiser.step(penalised_loss)
        """
    else:
        momentum = f", momentum={descent.momentum!r}" if descent.momentum else ""
        batch = loss.format(X="tensor(X_train[rows])" if settings.sparse else "X[rows]", rows="[rows]")
        training = _lines(
            "# Weight decay is for the weights alone: the intercepts, which PyTorch calls the bias, go free.",
            'groups = [{"params": layer.weight, "weight_decay": l2}, {"params": layer.bias}]',
            f"optimiser = torch.optim.SGD(groups, lr={descent.rate!r}{momentum})",
            f"random = np.random.default_rng({settings.seed})" if _batch_size(descent) else "",
            _loop(
                settings,
                _draw_rows(descent),
                "optimiser.zero_grad()",
                f"{batch if _batch_size(descent) else full_loss}.backward()",
                "optimiser.step()",
            ),
        )
    return _paragraphs(
        "import torch",
        _lines(tensors, "w = torch.tensor(w_train)" if settings.weighted else ""),
        _lines(
            "layer = torch.nn.Linear(n, k, dtype=torch.float64)  # gives the logits",
            start,
            'layer.load_state_dict({"bias": torch.tensor(theta[:, 0]), "weight": torch.tensor(theta[:, 1:])})',
            f"criterion = {criterion}  # takes logits, not probabilities: the softmax is inside it",
        ),
        training,
        _lines(
            f"L = {full_loss}.item()",
            f"J = L + {penalty}.item()",
            "accuracy = np.mean(layer(X_new).argmax(dim=1).numpy() == y_test)",
            _REPORT,
        ),
    )


LISTINGS: dict[str, Callable[[RunSettings], str]] = {
    "NumPy": numpy_listing,
    "scikit-learn": scikit_learn_listing,
    "PyTorch": pytorch_listing,
}


def script(settings: RunSettings, listing: str) -> str:
    """Return a listing as a whole program, to be run in the folder that holds the split."""
    return _paragraphs(f"{OPEN_SPLIT}\n{read_split(settings)}", listing) + "\n"


def _initial_weights(settings: RunSettings) -> str:
    """Return the NumPy expression for the run's first weights."""
    if settings.descent and settings.descent.start == "random":
        return f"np.random.default_rng({settings.seed}).random((k, n + 1))"
    return "np.zeros((k, n + 1))"


def _batch_size(descent: ManualFit) -> int | None:
    """Return how many rows a step draws, or None if it takes them all."""
    return {"mini-batch": descent.batch_size, "stochastic": 1}.get(descent.optimiser)


def _draw_rows(descent: ManualFit) -> str:
    """Return the statement that draws a step's rows, or nothing if a step uses them all."""
    return f"rows = random.integers(m, size={size})" if (size := _batch_size(descent)) else ""


def _loop(settings: RunSettings, *body: str) -> str:
    """Return a for loop over the run's steps, with these statements as its body."""
    return "\n    ".join([f"for step in range({settings.steps}):", *filter(None, body)])


def _lines(*parts: str) -> str:
    """Return pieces of code, dedented, on consecutive lines. Empty ones are dropped."""
    return "\n".join(dedent(part).strip() for part in parts if part)


def _paragraphs(*parts: str) -> str:
    """Return pieces of code, dedented, with blank lines between them. Empty ones are dropped."""
    return "\n\n".join(dedent(part).strip() for part in parts if part)
