"""scikit-learn estimators. Only this package imports scikit-learn, which is the extra `softmax-lab[sklearn]`."""
