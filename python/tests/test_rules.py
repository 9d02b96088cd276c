"""Classes as systems, formulas, and conformance suites."""

import functools

import pytest

import dfalearn
from dfalearn import InputError, check, query

METHODS = ["pay", "cancel", "ship"]
RULE = 'G("cancel/True" -> G !"pay/True")'


class Order:
    def __init__(self, final_states=("shipped",)):
        self.state, self.final_states = "new", final_states

    def set_state(self, state):
        if self.state in self.final_states:
            raise PermissionError(self.state)
        self.state = state
        return True

    def pay(self):
        return self.set_state("paid")

    def cancel(self):
        return self.set_state("cancelled")

    def ship(self):
        return self.state == "paid" and self.set_state("shipped")


FixedOrder = functools.partial(Order, ("shipped", "cancelled"))


def test_a_class_is_learned_from_its_methods():
    model = query(Order, METHODS, tests=50)
    assert model.state_count == 3
    assert list(model.run(["ship", "pay", "ship", "cancel"])) == [False, True, True, "PermissionError"]
    assert list(query(set, [("add", 1), "pop"], tests=20).run(["pop", "add(1)", "pop"])) == ["KeyError", "None", 1]
    calls = {"pay": Order.pay, "state": lambda order: order.state}
    assert query(Order, calls, tests=100).state_count == 2
    assert query(bool, "ab", tests=20).accepts("a")


@pytest.mark.parametrize(("method", "reason"), [("refund", "no method 'refund'"), ("set_state", "as a tuple")])
def test_a_call_that_could_only_fail_is_refused(method, reason):
    with pytest.raises(InputError, match=reason):
        query(Order, ["pay", method])


def test_a_failed_assertion_shows_the_witness():
    with pytest.raises(AssertionError, match="cancel/True pay/True"):
        assert check(teacher=Order, alphabet=METHODS, ltl=RULE)
    assert check(teacher=FixedOrder, alphabet=METHODS, ltl=RULE, tests=50)
    outcome = check(query(Order, METHODS, tests=50), ltl='F "ship"')
    assert (outcome.inputs, outcome.loop_length) == (("cancel",), 1)


def test_a_suite_is_replayed_on_a_class():
    suite = dfalearn.generate.tests(query(FixedOrder, METHODS, tests=50))
    assert check(teacher=FixedOrder, alphabet=METHODS, replay=suite)
    assert not check(teacher=Order, alphabet=METHODS, replay=suite)
