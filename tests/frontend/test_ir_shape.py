"""What the back end relies on, beyond the program's meaning."""

from dae import i16, i32, kernel, u8, zeros
from dae.ir.cells import FOREVER, TRUE, Carry, Check, Const, Final, Load, Loop, Op, Store, Val


def operators(program):
    return [cell.op for _, cell in program.each(Op)]


def test_an_accumulation_under_conditions_is_one_chain_of_carries():
    @kernel
    def subject(m: i32[:, :], s: i32) -> i32:
        total = 0
        for row in m:
            if s == 1:
                continue
            if s > 5:
                for x in row:
                    total += x
            else:
                for x in row:
                    total -= x
        return total

    program = subject.program
    (outer, _), (_, first), (_, second) = program.each(Carry)
    finals = [Val(k) for k, _ in program.each(Final)]
    assert "mux" not in operators(program)
    assert (first.init, second.init, program.carried(outer)[1]) == (Val(outer), finals[0], finals[1])
    assert first.name == "total"


def test_an_update_before_a_guarded_loop_goes_into_its_first_value():
    @kernel
    def subject(m: i32[:, :], s: i32) -> i32:
        total = 0
        for row in m:
            if s:
                total += 1
                for x in row:
                    total += x
        return total

    program = subject.program
    assert isinstance(program.source(program.carried(next(program.each(Carry))[0])[1]), Final)


def test_the_guard_is_restored_after_branches_helpers_and_breaks():
    def sign(x):
        if x < 0:
            return -1
        return 1

    @kernel
    def subject(a: i32[4], s: i32) -> None:
        if s > 3:
            s = sign(s - 9)
        for x in a:
            if x == s:
                break
        a[0] = s

    [(_, store)] = subject.program.each(Store)
    assert store.guard == TRUE


def test_a_while_is_rotated_as_far_as_its_first_load():
    @kernel
    def subject(links: i32[:], node: i32) -> i32:
        while node >= 0 and links[node] != 7:
            node = links[node]
        return node

    program = subject.program
    [(k, loop)] = program.each(Loop)
    assert (loop.trips, loop.span.text) == (FOREVER, "while node >= 0 and links[node] != 7")
    assert loop.guard != TRUE != program.again(k)
    assert next(program.each(Load))[1].guard == TRUE


def test_a_break_adds_no_mux_for_what_is_never_read_again():
    @kernel
    def subject(a: u8[256], s: u8) -> None:
        at = 0
        while True:
            if a[at & 255] == s:
                break
            at += 1
            a[at & 255] = 1

    assert "mux" not in operators(subject.program)


def test_an_update_loads_and_stores_one_place_after_one_check():
    @kernel
    def subject(bins: i32[:], key: i32) -> None:
        bins[key] += 1

    [(_, load)], [(_, store)], [_] = map(subject.program.each, (Load, Store, Check))
    assert (load.index, load.guard, load.safe) == (store.index, store.guard, store.safe)


def test_iteration_needs_no_check_and_a_minimum_starts_within_its_type():
    @kernel
    def subject(m: i16[3, 4]) -> i16:
        return min(x for row in m for x in row[::-2])

    assert not list(subject.program.each(Check))
    assert next(subject.program.each(Carry))[1].init == Const(32767)


def test_buffers_that_swap_need_no_multiplier():
    @kernel
    def subject(a: i32[:], b: i32[:], n: u8) -> None:
        for _ in range(n):
            for i in range(len(a)):
                b[i] = a[i] + 1
            a, b = b, a

    assert "mul" not in operators(subject.program)


def test_local_arrays_take_distinct_names_and_spans_count_characters():
    def counts(größe):
        table = zeros(4, u8)
        return größe + table[größe]

    @kernel
    def subject(table: u8[1], s: u8) -> u8:
        return counts(s) + counts(table[0])

    assert [array.name for array in subject.program.arrays] == ["table", "table_2", "table_3"]
    assert next(subject.program.each(Check))[1].fault.span.text == "table[größe]"
