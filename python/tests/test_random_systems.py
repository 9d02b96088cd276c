"""Systems that are unreliable or random."""

import pickle
from random import Random

import pytest

from dfalearn import InputError, Mealy, StochasticMealy, check, learn, load, query


class Login:
    """A wrong password is accepted with probability `bypass`, and a request is refused as busy with `busy`."""

    alphabet = ("good", "bad", "get")

    def __init__(self, bypass, busy=0.0):
        self.bypass, self.busy, self.random = bypass, busy, Random(0)

    def reset(self):
        self.is_logged_in = False

    def step(self, symbol):
        if self.random.random() < self.busy:
            return 503
        if symbol == "get":
            return 200 if self.is_logged_in else 401
        is_accepted = symbol == "good" or self.random.random() < self.bypass
        self.is_logged_in |= is_accepted
        return 200 if is_accepted else 403


def test_a_rare_bypass_is_kept_and_breaks_the_rule():
    model = pickle.loads(pickle.dumps(query(Login(0.02))))
    assert isinstance(model, Mealy)
    bypass = next(branch for branch in model.observations[0][1] if branch.output == 200)
    assert (bypass.target, bypass.noise) == (1, False)
    assert bypass.interval[0] < bypass.probability < bypass.interval[1] < 0.05
    assert check(model, never="get/200", before="good/200").inputs == ("bad", "get")


def test_retry_outputs_never_reach_the_model():
    model = query(Login(0, busy=0.3), retry_outputs=[503], tests=50)
    assert (model.outputs, model.observations) == (((200, 403, 401), (200, 403, 200)), None)
    assert check(model, Login(0, busy=0.3), retry_outputs=[503], tests=50)


def test_a_stochastic_machine_is_learned_saved_and_checked(tmp_path):
    model = query(Login(0.5), kind="stochastic-mealy", max_steps=4000)
    assert model.probability([("bad", 200), ("get", 200)]) == pytest.approx(0.5, abs=0.1)
    assert model.probability([("bad", 403), ("get", 200)]) == 0
    assert pickle.loads(pickle.dumps(model)) == model
    model.save(tmp_path / "login.dot")
    assert isinstance(load(tmp_path / "login.dot"), StochasticMealy)
    found = check(model, reach=403, within=2, max_probability=0.5)
    assert (bool(found), found.inputs) == (False, ("bad",))
    assert found.details["probability"] == pytest.approx(0.75, abs=0.1)
    with pytest.raises(InputError, match="within"):
        check(model, reach=403)


def test_aalpy_reads_the_dot_of_a_model_from_traces(tmp_path):
    aalpy = pytest.importorskip("aalpy")
    traces = [(["send", "send"], ["ack", "ack"]), (["send", "send"], ["lost", "ack"])]
    learn(traces, kind="stochastic-mealy").save(tmp_path / "link.dot")
    branches = aalpy.load_automaton_from_file(tmp_path / "link.dot", "smm").initial_state.transitions["send"]
    assert [branch[1:] for branch in branches] == [("ack", 0.75), ("lost", 0.25)]
