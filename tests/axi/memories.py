"""The slaves that a master is tested against. Each answers `board.faults` with an error."""

from collections import defaultdict, deque
from dataclasses import dataclass

from cocotbext.axi import AxiBus, AxiRam

OKAY, SLVERR, DECERR = 0, 2, 3


class LibraryRam:
    """cocotbext-axi's RAM, with pauses on all five channels. Its only error is SLVERR."""

    def __init__(self, board, master):
        bus = AxiBus.from_prefix(board.dut, master["name"])
        ram = AxiRam(bus, board.dut.ap_clk, board.dut.ap_rst_n, reset_active_level=False, mem=board.memory)
        board.pause_at_random(ram)

        def failing(kind, access):
            async def checked(address, what):
                if board.response(kind, address, what if kind == "read" else len(what)):
                    raise OSError("an injected error")
                return await access(address, what)

            return checked

        ram.read_if._read = failing("read", ram.read_if._read)
        ram.write_if._write = failing("write", ram.write_if._write)

    def edge(self):
        pass


@dataclass
class Answer:
    due: int
    id: int
    beats: deque  # each as its address, and for a write its strobes and data


class SteadyRam:
    """Always ready, and answers in order. A response comes `latency` cycles after its request, if the bus is free."""

    def __init__(self, board, master, latency):
        self.board, self.latency, self.lanes = board, latency, master["data_bits"] // 8
        self.pins = {
            name: getattr(board.dut, f"{master['name']}_{name}")
            for channel in ("ar id addr len", "aw id addr len", "w data strb", "r id data resp last", "b id resp")
            for name in (channel.split()[0] + field for field in (*channel.split()[1:], "valid", "ready"))
        }
        self.driven = {}
        self.reads, self.writes = defaultdict(deque), defaultdict(deque)  # by ID
        self.addresses, self.data = deque(), deque()
        self.drive(arready=1, awready=1, wready=1, rvalid=0, bvalid=0)

    def drive(self, **values):
        for name, value in values.items():
            if self.driven.get(name) != value:
                self.driven[name] = self.pins[name].value = value

    def take(self, channel, *fields):
        if self.driven[f"{channel}ready"] and self.pins[f"{channel}valid"].value:
            return [int(self.pins[channel + field].value) for field in fields]

    def delay(self):
        return self.latency

    def choose(self, due):
        return min(due, key=lambda answers: answers[0].due)

    def edge(self):
        if request := self.take("ar", "id", "addr", "len"):
            id, address, length = request
            addresses = range(address, address + (length + 1) * self.lanes, self.lanes)
            self._owe(self.reads, id, [(at, self.board.memory.read(at, self.lanes)) for at in addresses])
        if request := self.take("aw", "id", "addr", "len"):
            self.addresses.append(request)
        if beat := self.take("w", "strb", "data"):
            self.data.append(beat)
        if self.addresses and len(self.data) > self.addresses[0][2]:
            id, address, length = self.addresses.popleft()
            self._owe(self.writes, id, [(address + k * self.lanes, *self.data.popleft()) for k in range(length + 1)])
        for channel, owed, answer in (("r", self.reads, self._answer_read), ("b", self.writes, self._answer_write)):
            if not self.driven[f"{channel}valid"] or self.pins[f"{channel}ready"].value:
                due = [answers for answers in owed.values() if answers and answers[0].due <= self.board.cycle]
                chosen = due and self.choose(due)
                self.drive(**{f"{channel}valid": int(bool(chosen))})
                if chosen:
                    answer(chosen)

    def _owe(self, owed, id, beats):
        owed[id].append(Answer(self.board.cycle + self.delay() - 1, id, deque(beats)))

    def _answer_read(self, answers):
        """With the data from when it was asked for, while a write acts when it is answered: the stalest AXI allows."""
        answer = answers[0]
        address, data = answer.beats.popleft()
        response = self.board.response("read", address, self.lanes)
        data = self.board.random.randbytes(self.lanes) if response else data
        self.drive(rid=answer.id, rdata=int.from_bytes(data, "little"), rresp=response, rlast=int(not answer.beats))
        if not answer.beats:
            answers.popleft()

    def _answer_write(self, answers):
        answer, response = answers.popleft(), OKAY
        for address, strobes, data in answer.beats:
            response = response or self.board.response("write", address, self.lanes)
            for lane in range(self.lanes):
                if strobes >> lane & 1:
                    self.board.memory.write(address + lane, bytes([data >> 8 * lane & 0xFF]))
        self.drive(bid=answer.id, bresp=response)


class UnrulyRam(SteadyRam):
    """Reorders IDs, interleaves their beats, stalls for long, and waits for WVALID before it raises AWREADY."""

    def __init__(self, board, master, latency):
        super().__init__(board, master, latency)
        self.stalled_until = dict.fromkeys(("ar", "aw", "w"), 0)

    def delay(self):
        random = self.board.random
        return 1 + random.randrange(400 if random.random() < 0.01 else 2 * self.latency)

    def choose(self, due):
        return self.board.random.random() < 0.8 and self.board.random.choice(due)

    def edge(self):
        super().edge()
        for channel in self.stalled_until:
            if (roll := self.board.random.random()) < 0.2:
                until = self.board.cycle + (300 if roll < 0.001 else 1)
                self.stalled_until[channel] = max(self.stalled_until[channel], until)
            ready = self.board.cycle >= self.stalled_until[channel]
            if channel == "aw":
                ready = ready and bool(self.data or self.pins["wvalid"].value)
            self.drive(**{f"{channel}ready": int(ready)})
