"""The transformer."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import TransformerMixin

from mofn._estimator import RuleEstimator
from mofn._native import Model

Self = TypeVar("Self", bound="AttributeInventor")


class AttributeInventor(TransformerMixin, RuleEstimator):
    """Learns rules, and gives the attributes that it invented for them as columns of numbers.

    A count or a piece of arithmetic gives its value, and a comparison 1 or 0. Where no invention
    pays, the rules stand in, so that the next step has columns: `rule 1` to `otherwise`, each with
    1 in the rows that it decides.

    It has the parameters of `RuleClassifier`, and `print` shows what the columns mean.
    """

    def fit(
        self: Self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        frequency: ArrayLike | None = None,
    ) -> Self:
        """Learns the attributes.

        `sample_weight` says how much each row matters beside the others, and only its ratios count.
        `frequency` says how many times each row was observed, and adds to the evidence.
        """
        self._learn(X, y, (sample_weight, frequency))
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """The invented attributes of each row. Arithmetic on a missing value is NaN."""
        table = self._table(X)
        if width := len(self._model.invented_names()):
            cells = self._read(Model.invented, table)["cell"]
            return np.array(cells, dtype=np.float64).reshape(table.num_rows, width)
        places = np.asarray(self._read(Model.decide, table)["place"])
        return np.eye(len(self._model.rules())).take(places, axis=0)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """The names of the columns that `transform` gives, as the rules spell them."""
        model = self._fitted()
        if input_features is not None:
            given = np.asarray(input_features, dtype=object)
            if not np.array_equal(given, getattr(self, "feature_names_in_", given)):
                raise ValueError("input_features is not equal to feature_names_in_")
            if len(given) != self.n_features_in_:
                raise ValueError(
                    "input_features should have length equal to number of features"
                    f" ({self.n_features_in_}), got {len(given)}"
                )
        *rules, otherwise = [name for name, _ in model.rules()]
        names = model.invented_names() or [*(f"rule {rule}" for rule in rules), otherwise]
        return np.array(names, dtype=object)
