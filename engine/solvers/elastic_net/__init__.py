"""Lasso and elastic net: ‖y − Xw − b‖²/2n + l1‖w‖₁ + ½·l2‖w‖² for each target, with l1 = αρ and l2 = α(1 − ρ)."""
