"""Carries the lanes of a word from one iteration to the next, as a stencil's window slides along its rows."""

from dataclasses import replace

from dae.ir.cells import FALSE, TRUE, Carry, Cell, Const, End, Lane, Load, Loop, Next, Operand, Val
from dae.ir.program import TOP, Program
from dae.passes.dependences import stored_arrays
from dae.passes.facts import Facts, Form
from dae.passes.rewrite import Rewriter


def carry_words(program: Program) -> Program:
    carrier = _WordCarrier(program)
    return carrier.run() if carrier.donors else program


class _WordCarrier(Rewriter):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.facts = Facts(program)
        self.sliding = {k: index for k, load in program.each(Load) if (index := self._sliding(k, load))}
        self.donors = {k: j for k in self.sliding for j in self.sliding if self._is_one_ahead(j, k)}
        self.held: dict[int, list[Val]] = {}  # for a load that has a donor, a carry for each lane

    def _sliding(self, k: int, load: Load) -> list[Form] | None:
        """The index of a word that only its loop's counter moves, and whose lanes are all picked by constants."""
        program, loop = self.program, self.program.scopes[k]
        if loop == TOP or program.arrays[load.array].lanes == 1 or load.guard != TRUE:
            return None
        index = [self.facts.linear(at) for at in load.index]
        varying = {atom for form in index for atom in form.terms if program.inside(atom, loop)}
        fixed = all(isinstance(program.at(user, Lane).position, Const) for user in program.users[k])
        return index if fixed and varying == {Val(loop)} and load.array not in stored_arrays(program, loop) else None

    def _is_one_ahead(self, donor: int, k: int) -> bool:
        program, counter = self.program, Val(self.program.scopes[k])
        alike = program.scopes[donor] == counter.k and program.at(donor, Load).array == program.at(k, Load).array
        return alike and self.sliding[donor] == [form + form.scale(counter) for form in self.sliding[k]]

    def rewrite(self, k: int, cell: Cell) -> Operand:
        if isinstance(cell, Loop):
            firsts = {load: self._lanes(load, self._preload(load)) for load in self._carried_in(k)}
            loop = self.out.add(cell.remapped(self.new))
            self.held |= {load: [self.out.add(Carry(loop, lane)) for lane in lanes] for load, lanes in firsts.items()}
            return loop
        if isinstance(cell, End):
            for load in self._carried_in(cell.loop.k):
                donor = self.donors[load]
                given = self.held.get(donor) or self._lanes(donor, self.moved[donor])
                for carry, value in zip(self.held[load], given, strict=True):
                    self.out.add(Next(carry, value))
        if isinstance(cell, Lane) and isinstance(cell.word, Val) and cell.word.k in self.donors:
            assert isinstance(cell.position, Const)
            return self.held[cell.word.k][cell.position.c]
        return FALSE if k in self.donors else self.copy(cell)

    def _carried_in(self, loop: int) -> list[int]:
        return [k for k in self.donors if self.program.scopes[k] == loop]

    def _preload(self, k: int) -> Operand:
        load = self.program.at(k, Load)
        index = tuple(self.build(form.without(Val(self.program.scopes[k]))) for form in self.sliding[k])
        return self.emit(replace(load, index=index, safe=self.in_range(load.array, index)))

    def _lanes(self, k: int, word: Operand) -> list[Operand]:
        array = self.program.arrays[self.program.at(k, Load).array]
        return [self.emit(Lane(word, Const(lane), array.element)) for lane in range(array.lanes)]
