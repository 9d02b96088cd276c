import signal
import subprocess
import sys
import threading

import pytest

import dfalearn

# Far too few words for the size, so that an exact search would not finish.
HARD = dfalearn.generate.abbadingo(128, 1000, seed=1).train


@pytest.fixture(autouse=True)
def sigint_handler():
    """A background job inherits an ignored SIGINT, for which Python installs no handler."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def test_sigint_interrupts_learning():
    with pytest.raises(KeyboardInterrupt):
        dfalearn.learn(HARD, algorithm="exact", time_limit=60, progress=lambda *_: signal.raise_signal(signal.SIGINT))


def test_the_gil_is_released_and_a_signal_from_another_thread_is_handled():
    sender = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        sender.start()
        dfalearn.learn(HARD, algorithm="exact", time_limit=60, progress=False)
    sender.join()


def test_a_time_limit_keeps_the_best_model_and_progress_is_shown(capsys):
    dfa = dfalearn.learn(HARD, algorithm="exact", time_limit=1.5, progress=True)
    assert (dfa.report.guarantee, dfa.score(HARD).accuracy) == ("incomplete", 1)
    progress_text = capsys.readouterr().err
    assert " s)" in progress_text and progress_text.endswith(" \r")


def test_the_command_stops_on_ctrl_c():
    teacher = "sh -c 'kill -INT $PPID; sleep 20'"
    process = subprocess.run(
        [sys.executable, "-m", "dfalearn", "query", "--teacher", teacher], check=False, capture_output=True, timeout=60
    )
    assert process.returncode == 130
    assert b"Traceback" not in process.stderr
