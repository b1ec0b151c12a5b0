"""Each example's cycles in RTL on its own data, beside its ideal, with the default target."""

from dae import FabricTarget
from dae.examples import EXAMPLE_NAMES, load_example
from dae.host.arguments import ir_arguments
from dae.host.build import build_kernel
from dae.host.comparison import checked_run, run_python
from dae.rtl.bench_vectors import Timing


def main() -> None:
    target = FabricTarget()
    print(f"{'example':18}{'cycles':>8}{'ideal':>8}{'ratio':>7}   (latency {target.memory_latency})")
    for name in EXAMPLE_NAMES:
        example = load_example(name)
        built, data = build_kernel(example.kernel, target), example.data()
        cycles = checked_run(built, run_python(example.kernel, data), Timing(target.memory_latency)).cycles
        ideal = built.schedule.ideal_cycles(*ir_arguments(example.kernel.program, data), target.memory_latency)
        print(f"{name:18}{cycles:8}{ideal:8}{cycles / ideal:7.2f}", flush=True)


if __name__ == "__main__":
    main()
