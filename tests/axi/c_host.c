/* A host program in C99 that uses two blocks' drivers, and prints what it sees. verilated_board.cpp is its board. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

uint32_t board_read(int block, uint32_t offset);
void board_write(int block, uint32_t offset, uint32_t value);
int board_irq(void);
extern uint8_t board_memory[];
extern const uint64_t board_memory_base;

#define DAE_READ(block, offset) board_read(*(volatile int *)(block), offset)
#define DAE_WRITE(block, offset, value) board_write(*(volatile int *)(block), offset, value)
#include "axi_awkward.h"
#include "axi_nothing.h"
#include "axi_scalars.h"
#include "axi_walk.h"

static int walk = 0, scalars = 1;

static void show(axi_walk_outcome outcome) {
    printf("%" PRIu32 ", %s\n", outcome.result, axi_walk_error_text(outcome.error));
}

void host_main(void) {
    uint32_t links[5] = {0, 4, 0, 3, 2}, trail[5];
    axi_walk_arguments chain = {board_memory_base + 4, board_memory_base + 0xff8, 5, 5};
    memcpy(board_memory + 4, links, sizeof links);
    axi_walk_enable_interrupt(&walk, true);
    axi_walk_outcome outcome = axi_walk_run(&walk, &chain);
    show(outcome);
    memcpy(trail, board_memory + 0xff8, sizeof trail);
    for (int k = 0; k < 5; k++) printf("%" PRIu32 " ", trail[k]);
    printf("counted %d, irq %d", outcome.cycles > 10 && outcome.cycles < 1000, board_irq());
    axi_walk_clear_interrupt(&walk);
    axi_walk_idle(&walk);
    printf(" then %d\n", board_irq());

    board_memory[4 + 4 * 4] = 3; /* a loop with no end */
    printf("started %d", axi_walk_start(&walk, &chain));
    printf(" then %d\n", axi_walk_start(&walk, &chain));
    axi_walk_abort(&walk);
    show(axi_walk_wait(&walk));

    chain.base_links -= (uint64_t)1 << 32;
    show(axi_walk_run(&walk, &chain));

    axi_scalars_arguments given = {.arg_a = -7, .arg_b = 65535, .arg_wide = -((int64_t)1 << 40), .ignored_dim1 = 9};
    axi_scalars_outcome got = axi_scalars_run(&scalars, &given);
    printf("%d %" PRId64 " %d %" PRIu32 "\n", got.result0, got.result1, got.result2, got.result3);
    puts(axi_awkward_error_text(0x10000 + 7));
}
