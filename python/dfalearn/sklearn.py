"""A scikit-learn classifier and an outlier detector. Importing this module needs scikit-learn."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, OutlierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from ._dfa import Dfa
from ._errors import InputError, reject_options
from ._frames import is_polars
from ._learn import learn
from ._machine import Moore
from ._native import parse_label
from ._words import Alphabet, as_list, is_frame

__all__ = ["DfaClassifier", "TraceDetector"]


class _WordEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose rows are words."""

    def _get_words(self, X: Any, is_fitting: bool) -> list[Any]:
        """Return the word in each row. `fit` decides whether a row of one string is that word, or one token."""
        rows = self._get_rows(X, is_fitting)
        cells = [row[0] if isinstance(row, list | tuple) and len(row) == 1 else None for row in rows]
        if is_fitting:
            self._takes_text = any(all(isinstance(item, str) for item in items) for items in (rows, cells))
        word_types: tuple[type, ...] = (list, np.ndarray, str) if self._takes_text else (list, np.ndarray)
        # Outside a table, a tuple may be a token.
        word_types += (tuple, bytes) if is_frame(X) or getattr(X, "ndim", 0) == 2 else ()
        return [cell if isinstance(cell, word_types) else row for row, cell in zip(rows, cells, strict=True)]

    def _get_rows(self, X: Any, is_fitting: bool) -> list[Any]:
        """Return the rows of `X`. An array or a frame must have the fitted columns, but a list may hold any word."""
        if issparse(X):
            raise InputError("X must be dense: sparse input is not supported")
        if is_fitting:
            for name in {"n_features_in_", "feature_names_in_"} & set(vars(self)):
                delattr(self, name)
        if hasattr(X, "__array__") and not is_frame(X):
            X = np.asarray(X)
        if is_frame(X) or (isinstance(X, np.ndarray) and X.ndim == 2):
            validate_data(self, X, reset=is_fitting, skip_check_array=True)
            if is_polars(X):
                return list(X.rows())
            # Beside a column of floats, pandas would turn integers into floats too.
            X = check_array(X.astype(object) if hasattr(X, "iloc") else X, dtype=None, input_name="X")
        rows = as_list(X, "X")
        if rows and isinstance(rows[0], int | float):
            raise InputError("X holds numbers, and not words. Reshape your data, or read the words as strings.")
        widths = {len(row) if isinstance(row, list | tuple) else None for row in rows} if is_fitting else set()
        if len(widths) == 1 and None not in widths:
            self.n_features_in_ = widths.pop()
        return rows

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # The tag one_d_array would promise to take a row of numbers, which are no words.
        tags.input_tags.string = tags.input_tags.categorical = True
        return tags


class DfaClassifier(ClassifierMixin, _WordEstimator):  # type: ignore[misc]
    """Tells classes of words apart with a learned automaton, which is `model_` after `fit`.

    For two classes that is a DFA, also called `dfa_`. For more it is a Moore machine whose outputs are indices in
    `classes_`. A word whose class it does not know gets the most frequent class.

    `X` holds one word for each row: strings, sequences of tokens, a table with one column of either, or a table
    whose columns are the positions in a word. A later array or frame must have the columns of the one that was fitted.
    The parameters are those of `dfalearn.learn`, except that:

    conflicts: Is "majority" by default, since rows may repeat with both labels.
    positive_label: The class that the DFA accepts. By default it is the one that reads as true, such as 1 or
        "accept", or else the greater.

    >>> words = [f"{number:b}" for number in range(200)]
    >>> model = DfaClassifier().fit(words, ["fizz" if number % 3 == 0 else "other" for number in range(200)])
    >>> model.predict([f"{999:b}", f"{1000:b}"]).tolist()
    ['fizz', 'other']
    """

    def __init__(
        self,
        algorithm: str = "auto",
        *,
        effort: float | None = None,
        noise: bool = False,
        conflicts: str = "majority",
        positive_label: object = None,
        alphabet: Alphabet | None = None,
        split: str | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
        seed: int = 0,
    ) -> None:
        self.algorithm = algorithm
        self.effort = effort
        self.noise = noise
        self.conflicts = conflicts
        self.positive_label = positive_label
        self.alphabet = alphabet
        self.split = split
        self.time_limit = time_limit
        self.threads = threads
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the words `X` and their classes `y`."""
        words = self._get_words(X, is_fitting=True)
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        classes, indices = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise InputError("There is only one class, and a classifier needs two or more.")
        options: dict[str, Any] = self.get_params() | {"positive_label": None, "progress": False}
        if len(classes) == 2:
            positive = self._find_positive_index(classes.tolist())
            self.dfa_ = learn(words, indices == positive, kind="dfa", **options)
            self.model_: Dfa | Moore = self.dfa_
            self.positive_label_ = classes[positive]
        else:
            reject_options("more than two classes", positive_label=self.positive_label)
            for name in {"dfa_", "positive_label_"} & set(vars(self)):
                delattr(self, name)
            self.model_ = learn(words, indices.tolist(), kind="moore", **options)
            self._commonest = np.bincount(indices).argmax()
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each word."""
        check_is_fitted(self, "classes_")
        words = self._get_words(X, is_fitting=False)
        if len(self.classes_) == 2:
            is_second = np.array(self.dfa_.predict(words), dtype=bool) == (self.classes_[1] == self.positive_label_)
            return np.where(is_second, self.classes_[1:], self.classes_[:1])
        indices = [self._commonest if index is None else index for index in self.model_.predict(words)]
        return np.take(self.classes_, np.array(indices, dtype=int))

    def _find_positive_index(self, classes: list[Any]) -> int:
        if self.positive_label is None:
            first, second = (parse_label(str(label)) for label in classes)
            return 0 if first is True or second is False else 1
        if self.positive_label not in classes:
            raise InputError(f"positive_label is {self.positive_label!r}, but the classes are {classes}")
        return classes.index(self.positive_label)


class TraceDetector(OutlierMixin, _WordEstimator):  # type: ignore[misc]
    """Finds anomalous traces, having seen normal ones. After `fit`, `detector_` is the `Detector`, which explains them.

    `X` is as for `DfaClassifier`, and the parameters are those of `dfalearn.learn`.

    >>> model = TraceDetector().fit([("open", "read", "close"), ("open", "write", "close")] * 100)
    >>> model.predict([("open", "read", "close"), ("open", "close", "read")]).tolist()
    [1, -1]
    """

    def __init__(
        self,
        *,
        false_alarms: float | None = None,
        split: str | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
        seed: int = 0,
    ) -> None:
        self.false_alarms = false_alarms
        self.split = split
        self.time_limit = time_limit
        self.threads = threads
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the normal traces `X`. `y` is ignored."""
        words = self._get_words(X, is_fitting=True)
        if len(words) == 1:
            raise InputError("There is only one sample, and a detector needs more to set its threshold.")
        self.detector_ = learn(positive=words, kind="detector", progress=False, **self.get_params())
        self.offset_ = -self.detector_.THRESHOLD
        return self

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """The opposite of each trace's score: the lower, the more anomalous."""
        check_is_fitted(self, "detector_")
        return -np.array(self.detector_.scores(self._get_words(X, is_fitting=False)), dtype=np.float64)

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """`score_samples` less `offset_`, which is negative for an anomaly."""
        return self.score_samples(X) - float(self.offset_)

    def predict(self, X: Any) -> NDArray[Any]:
        """1 for each normal trace, and -1 for each anomaly."""
        return np.where(self.decision_function(X) < 0, -1, 1)
