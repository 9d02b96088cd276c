"""How a model was learned."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

from ._words import Form


@dataclass(frozen=True)
class ClassRate:
    """How often a model is expected to be right on one class of new words from the source of its sample.

    cases: The sample's cases of this class, repeats included.
    rate, at_least: The fraction of new cases that it gets right, and a lower bound at 95% confidence.
    unseen_rate: That fraction among the cases whose word is not in the sample.
    """

    cases: int
    rate: float
    at_least: float
    unseen_rate: float


@dataclass(frozen=True)
class Report:
    """How a model was learned, and what was established about it.

    algorithm: The learner.
    guarantee: "consistent", "minimal", "equivalent", "bounded", "tested", "approximate", "estimated" or "incomplete".
    claim: The guarantee with its meaning and numbers, as text.
    verdict, trusted: After learning from words, whether the model will be right on 90% of each class of new ones.
    expected: The `ClassRate` of each class that the sample has: for a DFA, "positive" and "negative".
    counterexamples, membership_queries, equivalence_queries: What a teacher was asked, where that applies.
    resets, steps: What a system was given.
    notes: Sentences to read beside the model.
    details: The other keys that the command prints with --json, such as "validation" and "mislabelled".

    >>> from dfalearn import query
    >>> query("(ab)*").report.claim
    'equivalent (the teacher has no counterexample)'
    """

    algorithm: str
    guarantee: str
    claim: str
    seconds: float
    verdict: str | None = None
    trusted: bool | None = None
    counterexamples: int | None = None
    membership_queries: int | None = None
    equivalence_queries: int | None = None
    notes: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    expected: dict[str, ClassRate] | None = None
    resets: int | None = None
    steps: int | None = None

    @classmethod
    def _parse(cls, text: str, form: Form, separator: str) -> Self:
        details, tokens = json.loads(text), form.tokens_by_name()
        if "expected" in details:
            details["expected"] = {name: ClassRate(**rates) for name, rates in details["expected"].items()}
        if "deciding_word" in details:
            details["deciding_word"] = form.decode(details["deciding_word"], separator, tokens)
        for entry in details.get("mislabelled", []) + details.get("rarest_normal", []):
            entry["word"] = form.decode(entry["word"], separator, tokens)
        if "set_aside" in details:
            details["set_aside"] = [form.decode(word, separator, tokens) for word in details["set_aside"]]
        return cls(**{name: details.pop(name) for name in cls.__dataclass_fields__ if name in details}, details=details)

    def __str__(self) -> str:
        counts = ("counterexamples", "membership_queries", "equivalence_queries", "resets", "steps")
        lines = [f"Learned with {self.algorithm} in {self.seconds:.3f} s.", f"Guarantee: {self.claim}"]
        lines += [f"{n.replace('_', ' ').capitalize()}: {getattr(self, n)}" for n in counts if getattr(self, n)]
        return "\n".join(lines + self.notes)
