"""Raw text logs."""

import pickle
from pathlib import Path

import pytest

import dfalearn

NEW_LOG = """\
2025-04-01T10:00:00Z gate sshd[1]: Connection from 198.51.100.1 port 9
2025-04-01T10:00:04Z gate sshd[1]: Accepted password for zoe from 198.51.100.1
2025-04-01T10:00:05Z gate sshd[2]: Shell escaped in 3 steps
2025-04-01T10:00:08Z gate sshd[1]: Session opened for zoe
2025-04-01T10:00:12Z gate sshd[1]: Session closed for zoe
2025-04-01T10:00:16Z gate sshd[1]: Disconnected from 198.51.100.1
"""


def test_a_stored_model_reads_a_new_log_with_no_option(root):
    detector = dfalearn.learn(root / "examples" / "auth.log", kind="detector")
    detector.save("detector.json")
    Path("new.log").write_text(NEW_LOG)
    for model in [detector, dfalearn.load("detector.json"), pickle.loads(pickle.dumps(detector))]:
        assert [(row.case, row.normal) for row in model.classify("new.log")] == [("1", True), ("2", False)]


def test_case_pattern_overrides_the_inferred_key(root):
    path = root / "examples" / "auth.log"
    assert "Disconnected from <*>" not in dfalearn.learn(path, case_pattern=r"for (\w+)").alphabet
    with pytest.raises(dfalearn.InputError, match="no line matches case_pattern"):
        dfalearn.learn(path, case_pattern="x(y)z")


def test_events_are_rows_with_the_templates_of_a_model(root):
    model = dfalearn.learn(root / "examples" / "auth.log", algorithm="rpni")
    Path("new.log").write_text(NEW_LOG)
    rows = dfalearn.events("new.log", model)
    assert rows[1] == (2, "1", "Accepted password for <name> from <*>", "2025-04-01T10:00:04Z")
    cases = [row.case for row in dfalearn.events("new.log", model, case_timeout=3.5)]
    assert cases == ["1", "1#2", "1#3", "1#4", "1#5", "2"]


def test_diff_lists_and_draws_the_changes_between_two_logs():
    shipped, cancelled = ["pay", "ship"], ["pay", "cancel"]
    comparison = dfalearn.diff([shipped] * 90 + [cancelled] * 10, [shipped] * 50 + [cancelled] * 50)
    changes = {(change.after, change.event, change.first, change.second) for change in comparison.changes}
    assert changes == {("pay", "ship", 0.9, 0.5), ("pay", "cancel", 0.1, 0.5)}
    comparison.save("changes.svg")
    assert "10.0% → 50.0%" in str(comparison) and "10.0% → 50.0%" in Path("changes.svg").read_text(encoding="utf-8")
    dfalearn.Dfa.from_regex("ab").save_difference(dfalearn.Dfa.from_regex("ab+"), "machines.svg")
    assert "0 ≠ 1" in Path("machines.svg").read_text(encoding="utf-8")
