"""Every model, in the order of the Add menu."""

from engine.models.declaration import Model
from engine.models.linear_classifiers import LOGISTIC, SVM_L1, SVM_L2
from engine.models.ridge import OLS, RIDGE

MODELS: dict[str, Model] = {model.name: model for model in (SVM_L2, SVM_L1, LOGISTIC, OLS, RIDGE)}

# What a newly picked target is fitted with.
FIRST_MODEL = {"classes": "svm-l2", "numbers": "ridge"}
