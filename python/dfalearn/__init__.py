"""Learn deterministic finite automata from labelled words or from a teacher.

>>> import dfalearn
>>> dfa = dfalearn.learn(positive=["b", "aa", "aaaa"], negative=["", "a", "aaa", "baa"], algorithm="rpni")
>>> dfa.accepts("aaaaaa")
True
>>> dfalearn.query(lambda word: word.count("a") % 5 == 0, alphabet="ab").state_count
5
"""

from . import generate
from ._check import Check, Trial, check, draft, try_inputs
from ._dfa import Dfa, Score, Verdict
from ._errors import Error, InputError, StoppedError, TeacherError
from ._estimates import Alarms, Detector, Diagnosis, Likelihood, StepDuration, Stochastic, Surprise
from ._job import Running
from ._learn import learn, read_words, save_words
from ._logs import Change, Event, LogComparison, diff, events
from ._machine import Mealy, Moore, OutputScore, Response
from ._model import Model, load
from ._native import __version__
from ._obdd import Obdd, Obdds, obdd
from ._profile import ColumnProfile, Profile, Violation, profile
from ._query import query
from ._report import ClassRate, Report
from ._sample import Reading
from ._stochastic_mealy import Branch, StochasticMealy
from ._teacher import Asking
from ._theory import missing_words, pac, sample

__all__ = [
    "Alarms",
    "Asking",
    "Branch",
    "Change",
    "Check",
    "ClassRate",
    "ColumnProfile",
    "Detector",
    "Dfa",
    "Diagnosis",
    "Error",
    "Event",
    "InputError",
    "Likelihood",
    "LogComparison",
    "Mealy",
    "Model",
    "Moore",
    "Obdd",
    "Obdds",
    "OutputScore",
    "Profile",
    "Reading",
    "Report",
    "Response",
    "Running",
    "Score",
    "StepDuration",
    "Stochastic",
    "StochasticMealy",
    "StoppedError",
    "Surprise",
    "TeacherError",
    "Trial",
    "Verdict",
    "Violation",
    "__version__",
    "check",
    "diff",
    "draft",
    "events",
    "generate",
    "learn",
    "load",
    "missing_words",
    "obdd",
    "pac",
    "profile",
    "query",
    "read_words",
    "sample",
    "save_words",
    "try_inputs",
]
