"""The dual of a two-class kernel SVM along a rising C: maximise y·β − ½βᵀKβ, with Σβ = 0 and 0 ≤ yᵢβᵢ ≤ C wᵢ.

Steps on pairs of variables, chosen as libsvm chooses them, are cheap but crawl where K is ill-conditioned. So they
share the time with Newton steps on all the variables that lie between their bounds, the free ones.
"""
