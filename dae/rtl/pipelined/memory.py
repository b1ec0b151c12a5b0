"""Requests and their answers: memory ports, local arrays, streams and dividers."""

from dataclasses import dataclass

from dae.ir.signal import Signal
from dae.rtl.pipelined.datapath import Datapath
from dae.rtl.pipelined.module import Section, denied, every, joined
from dae.rtl.text import identifier
from dae.schedule.cells import Answer, Divide, MemoryRequest, Open, Peek, Request, Step, Write
from dae.schedule.lower import address_bits, elements
from dae.schedule.stages import covering


def log2(depth: int) -> int:
    """The bits that count up to a depth, and never none."""
    return max(1, (depth - 1).bit_length())


@dataclass
class _Site:
    """One user of a port. Streams go first, since tokens wait on them, and then the oldest token."""

    priority: tuple[bool, int]
    outstanding: int
    want: str
    send: str
    request: str
    grant: Signal
    arrive: Signal


@dataclass
class _Port:
    sites: list[_Site]
    arriving: Signal


class Memory:
    def __init__(self, datapath: Datapath) -> None:
        self.datapath, self.tokens, self.module = datapath, datapath.tokens, datapath.module
        self.schedule, self.program, self.where = datapath.schedule, datapath.program, datapath.where
        self.section = Section("---- Answers and ports ----")
        self.settled: list[Signal] = []  # all high once nothing is outstanding that no token waits for
        self._ports: dict[tuple[int, bool], _Port] = {}
        self._connections: dict[int, dict[str, str]] = {}  # of each tile that a later cell completes

    def request(self, k: int, cell: Request) -> None:
        tokens, stage, stem = self.tokens, self.where[k], self._stem(k)
        here = tokens.stages[stage]
        wants = every(tokens.value(cell.want, stage).fit(1), tokens.turn(k))
        send = self.module.define(here.section, f"{stem}_send", every(here.fire, wants))
        answers = [j for j in self.program.users[k] if isinstance(self.program.cells[j], Answer)]
        credits = [self.module.wire(f"{stem}_credit") for _ in answers or [k]]
        tokens.wait(
            stage, f"{stem}_credit", every(wants, denied(every(*credits))), f"a credit for {tokens.describe(k)}"
        )
        if isinstance(cell, Divide):
            arrive, parts = self._divider(k, cell, send)
        else:
            assert isinstance(cell, MemoryRequest)
            arrive, parts = self._site(k, cell, every(here.valid, wants, *credits), wants, send, (answers or [k])[0])
        for j, credit in zip(answers, credits, strict=False):
            arriving = parts[self.program.at(j, Answer).remainder].fit(self.schedule.widths.type(j).bits)
            self._connections[j] = {
                "ask": f"{send}",
                "credit": credit.name,
                "arrive": f"{arrive}",
                "arriving": arriving,
            }
        if not answers:
            self.settled.append(self.module.wire(f"{stem}_settled"))
            permits = self.schedule.credits(k)
            wired = {
                "give": f"{arrive}",
                "take": f"{send}",
                "available": credits[0].name,
                "settled": self.settled[-1].name,
            }
            self.module.tile(
                self.section, "semaphore", f"{stem}_acks", {"BITS": log2(permits), "PERMITS": permits}, wired
            )

    def answer(self, k: int, cell: Answer) -> None:
        """Every iteration of a loop that it is placed in sees the answer, and the last one takes it."""
        tokens, stage, stem = self.tokens, self.where[k], self._stem(cell.request.k)
        bits, scope, credits = self.schedule.widths.type(k).bits, self.program.scopes[k], self.schedule.credits(k)
        before = [loop for loop in tokens.inner_loops(scope, stage) if loop < k]
        asked = tokens.value(cell.asked, stage).fit(1)
        needs = every(asked, tokens.flags("last", before, stage))
        valid, value = self.module.wire(f"{stem}_answered"), self.module.wire(f"{stem}_answer", bits)
        tokens.wait(stage, stem, every(needs, denied(valid)), f"the answer to {tokens.describe(cell.request.k)}")
        self.datapath.define(k, f"{stem}_value", f"{value}" if needs == "1'b1" else f"{needs} ? {value} : {bits}'d0")
        take = every(tokens.stages[stage].fire, asked, tokens.finishes(scope, stage))
        wired = self._connections[k] | {"valid": valid.name, "take": take, "value": value.name}
        sizes = {"WIDTH": bits, "LOG_DEPTH": log2(credits), "CREDITS": credits}
        self.module.tile(self.section, "answers", f"{stem}_answers", sizes, wired)

    def open(self, k: int, cell: Open) -> None:
        tokens, stage, stem, module = self.tokens, self.where[k], self._stem(k), self.module
        can_open, want = module.wire(f"{stem}_can_open"), module.wire(f"{stem}_want")
        address = module.wire(f"{stem}_address", cell.address_bits)
        tokens.wait(stage, stem, every(tokens.turn(k), denied(can_open)), f"the last prefetch of {tokens.describe(k)}")
        grant, arrive = module.wire(f"{stem}_grant"), module.wire(f"{stem}_arrive")
        port, outstanding = self._port(cell), 2 * self._stream_depth()
        port.sites.append(_Site((True, k), outstanding, f"{want}", every(want, grant), f"{address}", grant, arrive))
        self.settled.append(module.wire(f"{stem}_idle"))
        self._connections[k] = {
            "open": every(tokens.stages[stage].fire, tokens.turn(k)),
            "can_open": can_open.name,
            "start": tokens.value(cell.address, stage).fit(cell.address_bits),
            "count": tokens.value(cell.count, stage).fit(cell.address_bits + 1),
            **{"want": want.name, "grant": f"{grant}", "address": address.name, "arrive": f"{arrive}"},
            "idle": self.settled[-1].name,
        }

    def peek(self, k: int, cell: Peek) -> None:
        stem, bits = self._stem(cell.stream.k), self.schedule.widths.type(k).bits
        valid, head = self.module.wire(f"{stem}_valid"), self.module.wire(f"{stem}_head", bits)
        self.tokens.wait(self.where[k], stem, denied(valid), f"the stream of {self.tokens.describe(k)}")
        self.datapath.define(k, f"{stem}_value", f"{head}")
        arriving = self._port(self.program.at(cell.stream.k, Open)).arriving.fit(bits)
        self._connections[cell.stream.k] |= {"arriving": arriving, "valid": valid.name, "head": head.name}

    def step(self, k: int, cell: Step) -> None:
        tokens, stage, loop = self.tokens, self.where[k], self.program.scopes[k]
        opened = self.program.at(cell.peek.k, Peek).stream.k
        acts = every(tokens.stages[stage].fire, tokens.finishes(loop, stage))
        wired = self._connections[opened] | {
            "step": every(acts, tokens.value(cell.by, stage).fit(1)),
            "close": every(acts, tokens.field(("last", loop), stage)),
        }
        bits = self.program.at(opened, Open).address_bits
        sizes = {"WIDTH": self.schedule.widths.type(cell.peek.k).bits, "ADDRESS_BITS": bits, "COUNT_BITS": bits + 1}
        sizes["LOG_DEPTH"] = log2(self._stream_depth())
        self.module.tile(self.section, "stream", f"{self._stem(opened)}_prefetch", sizes, wired)

    def finish(self) -> None:
        for n, array in enumerate(self.program.arrays):
            if (n, False) in self._ports or (n, True) in self._ports:
                pins = self._local_ram(n) if array.local else self._outside(n)
                for writes in (False, True):
                    if (n, writes) in self._ports:
                        self._share(n, writes, pins)
        self.module.sections.append(self.section)

    def _stream_depth(self) -> int:
        return covering(self.schedule.target.memory_latency + 4, self.schedule.target)

    def _stem(self, k: int) -> str:
        cell = self.program.cells[k]
        if isinstance(cell, MemoryRequest):
            return f"{identifier(self.program.arrays[cell.array].name)}_{type(cell).__name__.lower()}{k}"
        return f"divide{k}"

    def _port(self, cell: MemoryRequest) -> _Port:
        array, writes = self.program.arrays[cell.array], isinstance(cell, Write)
        if (cell.array, writes) not in self._ports:
            name = f"{identifier(array.name)}_{'acknowledged' if writes else 'arriving'}"
            arriving = self.module.wire(name, 1 if writes else array.word.bits, array.word.signed)
            self._ports[cell.array, writes] = _Port([], arriving)
        return self._ports[cell.array, writes]

    def _site(
        self, k: int, cell: MemoryRequest, want: str, wants: str, send: Signal, counted: int
    ) -> tuple[Signal, list[Signal]]:
        tokens, stage, stem, port = self.tokens, self.where[k], self._stem(k), self._port(cell)
        grant, arrive = self.module.wire(f"{stem}_grant"), self.module.wire(f"{stem}_arrive")
        tokens.wait(stage, f"{stem}_port", every(wants, denied(grant)), f"the port, for {tokens.describe(k)}")
        parts = [tokens.value(cell.address, stage).fit(cell.address_bits)]
        if isinstance(cell, Write):
            parts.append(tokens.value(cell.value, stage).fit(cell.value_bits))
            if (lanes := self.program.arrays[cell.array].lanes) > 1:
                parts.append(tokens.value(cell.mask, stage).fit(lanes))
        outstanding = self.schedule.credits(counted)
        port.sites.append(_Site((False, stage), outstanding, want, f"{send}", joined(parts), grant, arrive))
        return arrive, [port.arriving]

    def _divider(self, k: int, cell: Divide, send: Signal) -> tuple[Signal, list[Signal]]:
        stage, stem = self.where[k], self._stem(k)
        dividend, divisor = self.tokens.value(cell.dividend, stage), self.tokens.value(cell.divisor, stage)
        top, bottom = (64 if value.signed else max(2, value.width) for value in (dividend, divisor))
        arrive = self.module.wire(f"{stem}_arrive")
        parts = [self.module.wire(f"{stem}_quotient", top), self.module.wire(f"{stem}_remainder", bottom)]
        wired = {"in_valid": f"{send}", "dividend": dividend.fit(top), "divisor": divisor.fit(bottom)}
        wired |= {"out_valid": arrive.name, "quotient": parts[0].name, "remainder": parts[1].name}
        self.module.tile(self.section, "divider", f"{stem}_unit", {"DIVIDEND_BITS": top, "DIVISOR_BITS": bottom}, wired)
        return arrive, parts

    def _outside(self, n: int) -> dict[str, Signal]:
        [memory] = (port for port in self.tokens.interface.memories if port.parameter == self.program.arrays[n].name)
        pins = {port.name.removeprefix(f"{memory.prefix}_"): self.module.ports[port.name] for port in memory.ports}
        if strobe := pins.get("wr_strb"):
            lanes = self.program.arrays[n].lanes
            mask = pins["wr_mask"] = self.module.wire(f"{memory.prefix}_wr_mask", lanes) if lanes > 1 else Signal.of(-1)
            strobes = joined(mask.bits(byte * lanes // strobe.width, 1) for byte in range(strobe.width))
            self.section.logic.append(f"assign {strobe.name} = {strobes if lanes > 1 else mask.fit(strobe.width)};")
        return pins

    def _local_ram(self, n: int) -> dict[str, Signal]:
        array = self.program.arrays[n]
        stem, bits, address = identifier(array.name), array.word.bits, address_bits(array)
        requests = {"rd_valid": 1, "rd_addr": address, "wr_valid": 1, "wr_addr": address, "wr_data": bits}
        requests |= {"wr_mask": array.lanes} if array.lanes > 1 else {}
        answers = {"rsp_valid": 1, "rsp_data": bits, "wr_ack": 1}
        pins = {pin: self.module.wire(f"{stem}_{pin}", width) for pin, width in (requests | answers).items()}
        used = {pin for pin in requests if (n, pin.startswith("wr")) in self._ports}
        self.section.logic += [f"assign {pins[pin].name} = {requests[pin]}'d0;" for pin in requests if pin not in used]
        wired = (
            {"wr_mask": "1'b1"} | {pin: f"{pins[pin]}" for pin in requests} | {pin: pins[pin].name for pin in answers}
        )
        sizes = {"WIDTH": bits, "ADDRESS_BITS": address, "LANES": array.lanes}
        sizes["WORDS"] = max(2, -(-(elements(array) or 0) // array.lanes))
        self.module.tile(self.section, "ram", f"{stem}_ram", sizes, wired)
        return pins | {"rd_ready": Signal.of(1), "wr_ready": Signal.of(1)}

    def _share(self, n: int, writes: bool, pins: dict[str, Signal]) -> None:
        port, way = self._ports[n, writes], "wr" if writes else "rd"
        sites = sorted(port.sites, key=lambda site: site.priority)
        request = [pins[f"{way}_addr"], *([pins["wr_data"]] if writes else [])]
        request += [pins["wr_mask"]] if writes and self.program.arrays[n].lanes > 1 else []
        sizes = {"SITES": len(sites), "REQUEST_BITS": sum(pin.width for pin in request)}
        sizes |= {"ANSWER_BITS": port.arriving.width, "LOG_OUTSTANDING": log2(sum(site.outstanding for site in sites))}
        wired = {
            "want": joined(site.want for site in sites),
            "grant": joined(site.grant.name for site in sites),
            "send": joined(site.send for site in sites),
            "requests": joined(site.request for site in sites),
            "valid": pins[f"{way}_valid"].name,
            "ready": f"{pins[f'{way}_ready']}",
            "request": joined(pin.name for pin in request),
            "answer_valid": f"{pins['wr_ack' if writes else 'rsp_valid']}",
            "answer": "1'b0" if writes else f"{pins['rsp_data']}",
            "arrive": joined(site.arrive.name for site in sites),
            "arriving": port.arriving.name,
        }
        self.module.tile(self.section, "port", f"{identifier(self.program.arrays[n].name)}_{way}_port", sizes, wired)
