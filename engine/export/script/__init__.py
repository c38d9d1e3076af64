"""A scikit-learn script that reproduces one model and its score without Shrinklab."""
