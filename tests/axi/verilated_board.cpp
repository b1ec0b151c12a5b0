// The board under c_host.c: two blocks under Verilator, and a memory on the first one's master.
#include <cstdint>
#include <cstring>
#include <deque>

#include "Vscalars.h"
#include "Vwalk.h"

extern "C" {
uint8_t board_memory[0x2000];
extern const uint64_t board_memory_base = 0x500000000;
void host_main(void);
}

namespace {

struct Beat {
    uint64_t address;
    unsigned id;
    bool last;
};

Vwalk *walk;
Vscalars *scalars;
std::deque<Beat> reads, writes, responses;

bool mapped(const Beat &beat) { return beat.address - board_memory_base < sizeof board_memory; }
uint8_t *bytes(const Beat &beat) { return board_memory + (beat.address - board_memory_base); }

void open_burst(std::deque<Beat> &beats, uint64_t address, unsigned id, unsigned length) {
    for (unsigned k = 0; k <= length; k++) beats.push_back({address + 8 * k, id, k == length});
}

void tick(Vscalars &block) {
    for (int level : {0, 1}) block.ap_clk = level, block.eval();
}

void tick(Vwalk &block) {
    block.m_axi_gmem_arready = block.m_axi_gmem_awready = 1;
    block.m_axi_gmem_wready = !writes.empty();
    if ((block.m_axi_gmem_bvalid = !responses.empty())) block.m_axi_gmem_bid = responses.front().id;
    if ((block.m_axi_gmem_rvalid = !reads.empty())) {
        const Beat &beat = reads.front();
        block.m_axi_gmem_rid = beat.id, block.m_axi_gmem_rlast = beat.last;
        block.m_axi_gmem_rresp = mapped(beat) ? 0 : 3;
        if (mapped(beat)) std::memcpy(&block.m_axi_gmem_rdata, bytes(beat), 8);
    }
    block.ap_clk = 0, block.eval();

    if (block.m_axi_gmem_rvalid && block.m_axi_gmem_rready) reads.pop_front();
    if (block.m_axi_gmem_bvalid && block.m_axi_gmem_bready) responses.pop_front();
    if (block.m_axi_gmem_wvalid && block.m_axi_gmem_wready) {
        const Beat beat = writes.front();
        writes.pop_front();
        for (int lane = 0; lane < 8 && mapped(beat); lane++)
            if (block.m_axi_gmem_wstrb >> lane & 1) bytes(beat)[lane] = block.m_axi_gmem_wdata >> 8 * lane;
        if (beat.last) responses.push_back(beat);
    }
    if (block.m_axi_gmem_arvalid)
        open_burst(reads, block.m_axi_gmem_araddr, block.m_axi_gmem_arid, block.m_axi_gmem_arlen);
    if (block.m_axi_gmem_awvalid)
        open_burst(writes, block.m_axi_gmem_awaddr, block.m_axi_gmem_awid, block.m_axi_gmem_awlen);
    block.ap_clk = 1, block.eval();
}

template <class Block> void until(Block &block, const CData &signal) {
    while (!signal) tick(block);
    tick(block);
}

template <class Block> uint32_t read(Block &block, uint32_t offset) {
    block.s_axi_control_araddr = offset, block.s_axi_control_arvalid = 1;
    until(block, block.s_axi_control_arready);
    block.s_axi_control_arvalid = 0, block.s_axi_control_rready = 1;
    until(block, block.s_axi_control_rvalid);
    return block.s_axi_control_rdata;
}

template <class Block> void write(Block &block, uint32_t offset, uint32_t value) {
    block.s_axi_control_awaddr = offset, block.s_axi_control_wdata = value, block.s_axi_control_wstrb = 15;
    block.s_axi_control_awvalid = block.s_axi_control_wvalid = 1;
    until(block, block.s_axi_control_awready);
    block.s_axi_control_awvalid = block.s_axi_control_wvalid = 0, block.s_axi_control_bready = 1;
    until(block, block.s_axi_control_bvalid);
}

template <class Block> void reset(Block &block) {
    for (int level : {0, 0, 1}) block.ap_rst_n = level, tick(block);
}

}  // namespace

extern "C" uint32_t board_read(int block, uint32_t at) { return block ? read(*scalars, at) : read(*walk, at); }
extern "C" void board_write(int block, uint32_t at, uint32_t value) {
    block ? write(*scalars, at, value) : write(*walk, at, value);
}
extern "C" int board_irq(void) { return walk->irq; }

int main() {
    Vwalk first("walk");
    Vscalars second("scalars");
    walk = &first, scalars = &second;
    reset(first), reset(second);
    host_main();
}
