// Turns a bench's clock under Verilator, until the bench ends.
#include "Vbench.h"
#include "verilated.h"

int main(int argc, char** argv) {
    VerilatedContext context;
    context.commandArgs(argc, argv);
    context.fatalOnError(false);  // a failed check is an exit status, not an abort
    context.traceEverOn(true);
    Vbench bench{&context};
    for (bench.clk = 0; !context.gotFinish(); bench.clk = !bench.clk) {
        bench.eval();
        context.timeInc(5);
    }
    bench.final();
    return context.gotError();
}
