"""Linear classifiers (SVMs and logistic regression) by Newton's method, warm-started along C."""
