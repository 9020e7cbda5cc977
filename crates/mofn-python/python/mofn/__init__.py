"""A rule learner that invents its own attributes, above all counts: "at least 3 of these 5"."""

from mofn._classifier import RuleClassifier
from mofn._estimator import MofnWarning
from mofn._figures import Figures
from mofn._inventor import AttributeInventor
from mofn._native import VERSION

__version__ = VERSION
__all__ = ["AttributeInventor", "Figures", "MofnWarning", "RuleClassifier"]
