"""Every limit in the code has a trial, or a reason why not."""

from benchmarks.limits.inventory import all_limits, limits_in, untried
from benchmarks.limits.trials import TRIALS


def test_each_limit_has_a_trial_or_a_reason():
    tried = {limit for trial in TRIALS.values() for limit in trial.limits}
    advice = "Add a trial to benchmarks/limits/trials, or a reason to its untried.toml."
    assert all_limits() == tried | set(untried()), advice
    assert not tried & set(untried())


def test_a_limit_is_known_by_its_name():
    source = "NOTE_LIMIT = 9\nMOST_HITS: int = 9\n_MAX_TERMS = 9\nDELIMITERS = ','\nlimit = 9"
    assert limits_in(source) == ["NOTE_LIMIT", "MOST_HITS"]
