"""Systems with state, real servers among them, and checks."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from random import Random

import pytest

from dfalearn import Dfa, InputError, Mealy, Moore, StoppedError, TeacherError, check, query, try_inputs

TURNSTILE = Mealy(["coin", "push"], [[1, 0], [1, 0]], [["thanks", "locked"], ["thanks", "open"]])


class Counter:
    """Adds its inputs, modulo 3."""

    alphabet = (1, 2)

    def reset(self):
        self.total = 0
        return 0

    def step(self, number):
        self.total = (self.total + number) % 3
        return self.total


class Sul:
    """The same, with the methods that AALpy calls."""

    def __init__(self):
        self.counter, self.calls = Counter(), []

    def pre(self):
        self.calls.append("pre")
        self.counter.reset()

    def post(self):
        self.calls.append("post")

    def step(self, number):
        return self.counter.step(number or 0)


SUM = Moore([1, 2], [[1, 2], [2, 0], [0, 1]], [0, 1, 2])


def test_an_object_with_reset_and_step():
    mealy = query(Counter())
    assert (mealy, mealy.run([2, 2]), mealy.report.guarantee) == (SUM.to_mealy(), [2, 1], "tested")
    assert query(Counter(), kind="moore") == SUM
    with pytest.raises(InputError, match="alphabet"):
        query(Sul())


@pytest.mark.parametrize(("kind", "expected"), [(None, SUM.to_mealy()), ("moore", SUM)])
def test_a_sul_has_one_post_for_each_pre(kind, expected):
    sul = Sul()
    model = query(sul, [1, 2], kind=kind)
    assert model == expected
    assert sul.calls == ["pre", "post"] * (model.report.resets + (kind == "moore"))


def test_a_sul_of_a_dfa():
    sul = Sul()
    sul.step = lambda number: sul.counter.step(number or 0) == 0
    assert query(sul, [1, 2], kind="dfa") == Dfa([1, 2], SUM.transitions, [0])


@pytest.mark.parametrize("method", ["reset", "step"])
def test_an_exception_from_a_system_reaches_the_caller(method):
    counter = Counter()
    setattr(counter, method, lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        query(counter)


@pytest.mark.parametrize("method", ["reset", "step"])
def test_a_coroutine_is_no_system(method):
    async def later(*_):
        return 1

    counter = Counter()
    setattr(counter, method, later)
    with pytest.raises(TeacherError, match="coroutine"):
        query(counter)


@pytest.mark.parametrize("target", [TURNSTILE, SUM])
def test_a_machine_teaches_with_and_without_counterexamples(target):
    perfect, tested = query(target), query(target, black_box=True)
    assert (perfect, perfect.report.guarantee, tested, tested.report.guarantee) == (
        target,
        "equivalent",
        target,
        "tested",
    )
    with pytest.raises(InputError, match="unknown"):
        query(Mealy("ab", [[0, None]], [["x", None]]))


@pytest.mark.parametrize("limit", [1, 7, 100])
def test_max_steps_is_never_passed(root, limit):
    turnstile = shlex.join([sys.executable, str(root / "examples/turnstile.py")])
    report = query(program=shlex.join(["sh", "-c", f"tee -a asked | {turnstile}"]), max_steps=limit).report
    asked = Path("asked").read_text()
    assert (report.resets, report.steps) == (asked.count('"reset"'), asked.count('"step"'))
    assert report.resets + report.steps <= limit and report.guarantee == "incomplete"


def test_a_program_that_crashes_is_started_again(root):
    script = (root / "examples/turnstile.py").read_text().replace('"open" if', "sys.exit(4) if")
    Path("broken.py").write_text(script)
    program = shlex.join([sys.executable, "-S", "broken.py"])
    with pytest.raises(TeacherError, match=r'coin push": it exited'):
        query(program=program)
    model = query(program=program, keep_going=True, failures="failures.jsonl", tests=10)
    assert model.run(["push", "coin", "push", "coin"]) == ["locked", "thanks", "CRASHED", "CRASHED"]
    assert len(Path("failures.jsonl").read_text().splitlines()) == model.report.details["failures"]


@pytest.mark.parametrize("black_box", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_a_check_finds_the_shortest_difference(seed, black_box):
    random = Random(seed)
    transitions = [[min(state + 1, 11), *random.choices(range(state + 1), k=4)] for state in range(12)]
    outputs = [random.choices("xyz", k=5) for _ in range(12)]
    model = Mealy("abcde", transitions, outputs)
    assert check(model, model, black_box=black_box)
    for _ in range(2):
        outputs[random.randrange(seed, 12)][random.randrange(5)] = "changed"
    changed = Mealy("abcde", transitions, outputs)
    outcome = check(model, changed, black_box=black_box)
    assert not outcome and len(outcome.inputs) == len(model.difference(changed))
    assert (outcome.expected, outcome.observed[-1]["output"]) == (model.run(outcome.inputs), "changed")


def test_a_check_of_each_kind():
    assert check(SUM, Counter()) and check(SUM.to_mealy(), Sul())
    assert check(Moore([1, 2], [[1, 2], [2, 0], [0, 1]], [5, 1, 2]), Counter()).inputs == ()
    outcome = check(Dfa.from_regex("a{0,14}b"), lambda word: word == "a" * (len(word) - 1) + "b" and len(word) != 13)
    assert (outcome.inputs, "The model accepts it" in str(outcome)) == ("a" * 12 + "b", True)
    assert check(Dfa.from_regex("[ab]*b"), command="grep -q b$", tests=30)
    assert check(Dfa.from_regex("a*"), "a*|c").inputs == "c"
    with pytest.raises(StoppedError):
        check(SUM, Counter(), max_steps=5)
    with pytest.raises(InputError, match="system with state"):
        check(SUM, lambda word: True)


def test_a_check_that_shows_nothing_raises():
    partial = Mealy(["coin", "push"], [[0, None]], [["thanks", None]])
    with pytest.raises(InputError, match="is unknown"):
        check(partial, TURNSTILE)
    with pytest.raises(InputError, match="is unknown"):
        check(partial, never="push/open")
    with pytest.raises(InputError, match="vacuous"):
        check(TURNSTILE, never="push/locked", before="")
    with pytest.raises(InputError, match="incomplete"):
        check(query(TURNSTILE, black_box=True, max_steps=500), never="coin/open")
    with pytest.raises(InputError, match="tests does not apply"):
        check(TURNSTILE, never="coin/open", tests=5)
    assert check(TURNSTILE, never=r"\S+/500")


def test_rules():
    assert check(TURNSTILE, never="push/open", before="coin")
    assert check(TURNSTILE, never="open push/open")
    assert check(TURNSTILE, never="open.*open").inputs == ("coin", "push", "coin", "push")
    assert check(TURNSTILE, never="^push/locked coin", before="open").inputs == ("push", "coin")
    assert check(SUM, never="^0 2/2 2/1").inputs == (2, 2)
    assert check(Dfa.from_regex("(ab|c)*d"), never="bc").inputs == "abcd"
    assert check(Dfa.from_regex("(ab|c)*d"), never="b", before="a")
    for wrong in ["ope", "psuh/open", "push open", "(", "a)(b"]:
        with pytest.raises(InputError, match="the pattern"):
            check(TURNSTILE, never=wrong)


def test_a_step_is_one_token_whatever_its_names():
    model = Mealy(["get a/b", "set"], [[0, 0]], [["ERROR cannot get", "OK"]])
    outcome = check(model, never=r"set/OK \S+ set/OK", before="set/OK set/OK")
    assert outcome.inputs == ("set", "get a/b", "set")
    assert str(outcome).endswith("set/OK get_a_b/ERROR_cannot_get set/OK")
    assert not check(model, never="get_a_b/ERROR.*")
    for inside in ["cannot", "b", "ERROR cannot get"]:
        with pytest.raises(InputError, match="with _ for a space"):
            check(model, never=inside)


@pytest.fixture
def systems(root, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"]))
    return root / "examples/systems"


# Each run is what the server's documentation says, and each number of states what AALpy's L* finds.
@pytest.mark.parametrize(
    ("name", "program", "states", "run"),
    [
        ("smtp", None, 5, "MAIL/503 EHLO/250 MAIL/250 DATA/503 RCPT/250 DATA/354+250 QUIT/221 NOOP/CLOSED"),
        ("ftp", None, 12, "RNFR/530 USER/331 PASS/230 RNTO/503 RNFR/350 RNTO/250 REIN/230 PWD/530"),
        ("redis", "redis-server", 14, "GET/nil WATCH/OK MULTI/OK GET/QUEUED OTHER_SET/OK EXEC/nil GET/bulk"),
        (
            "mqtt",
            "mosquitto",
            14,
            (
                "CONNECT_KEEP/CONNACK_NEW PUBLISH_RETAIN/SILENCE SUBSCRIBE/SUBACK+PUBLISH DISCONNECT/CLOSED "
                "CONNECT_KEEP/CONNACK_RESUMED PUBLISH/PUBLISH"
            ),
        ),
    ],
)
def test_real_servers(systems, name, program, states, run):
    if program and not shutil.which(program) and "DFALEARN_REQUIRE_TOOLS" not in os.environ:
        pytest.skip(f"{program} is not installed")
    model = query(system=systems / f"{name}.toml", tests=400)
    inputs, outputs = zip(*(step.split("/") for step in run.split()), strict=True)
    assert (model.state_count, model.run(inputs), model.report.guarantee) == (states, list(outputs), "tested")
    if name == "ftp":
        assert check(model, never="RNTO/250", before="PASS/230")
        assert check(model, never="RNTO/250").inputs == ("USER", "PASS", "RNFR", "RNTO")


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="Python no longer has smtpd")
def test_two_smtp_servers_differ(systems):
    other = (systems / "smtp.toml").read_text().replace("aiosmtpd -n -l", "smtpd -n -c DebuggingServer")
    Path("smtpd.toml").write_text(other.replace(" -c aiosmtpd.handlers.Sink", ""))
    model = query(system=systems / "smtp.toml", tests=100)
    outcome = check(model, system="smtpd.toml")
    assert (len(outcome.inputs), outcome.expected[-1], outcome.observed[-1]["output"]) == (2, "250", "503")
    assert "Duplicate HELO" in str(outcome)
    assert model.difference(query(system="smtpd.toml", tests=100)) == ("HELO", "HELO")


def test_trying_inputs():
    Path("echo.toml").write_text("start = 'cat'\n[inputs]\nHI = 'hi {run}'\n")
    trial = try_inputs("HI HI", system="echo.toml")
    assert ([step["output"] for step in trial.steps], trial.notes) == ([None, "hi {run}", "hi {run}"], [])
    Path("echo.toml").write_text("strat = 'cat'\n")
    with pytest.raises(InputError, match="start") as caught:
        query(system="echo.toml")
    assert caught.value.line == 1
