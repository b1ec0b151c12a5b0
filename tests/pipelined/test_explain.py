from dae import i32, kernel
from dae.examples import load_example
from dae.report.explain import explain, summary
from tests.pipelined.harness import TIMED, agree, design_of, scheduled
from tests.pipelined.test_mechanisms import find, ints


@kernel
def chase(table: i32[:], steps: i32) -> i32:
    slot = 0
    for _ in range(steps):
        slot = table[slot]
    return slot


def test_a_loss_of_decoupling_is_shown_on_the_source_and_its_estimate_is_right():
    text = explain(scheduled(chase))
    assert "note: this loop starts an iteration every 71 cycles" in text
    assert "slot = table[slot]\n     |                ^^^^^^^^^^^ waits for memory" in text
    assert "help: independent walks in an outer loop would overlap" in text
    short, long = agree(chase, design_of(chase), [[ints(1, 0), 5], [ints(1, 0), 15]], [TIMED] * 2)
    assert long.cycles - short.cycles == 10 * 71


def test_a_chase_that_depends_on_the_walk_before_is_reported():
    @kernel
    def relay(table: i32[:], out: i32[:]) -> None:
        slot = 0
        for i in range(len(out)):
            for _ in range(3):
                slot = table[slot]
            out[i] = slot

    assert "not interleaved: each walk depends on the one before it, through `slot`" in explain(scheduled(relay))
    agree(relay, design_of(relay), [[ints(1, 2, 3, 0), ints(0, 0, 0)]], [TIMED])


def test_each_mechanism_is_named():
    for name, words in {"histogram": "hazard unit", "hash_join": "interleaved walks", "sparse_dot": "stream"}.items():
        assert summary(scheduled(load_example(name).kernel))[-1].endswith(f"one iteration a cycle; {words}")
    assert summary(scheduled(find))[0].endswith("reads ahead")
    assert "`read_ahead = true`" in explain(scheduled(find, read_ahead=False))
    assert "the target is coupled" in summary(scheduled(load_example("dot").kernel, agu=False))[0]
