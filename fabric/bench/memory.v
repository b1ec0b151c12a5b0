// The memory behind one array's ports, for simulation only. It stops the run if the design breaks a port rule.
//
// With `stall` zero, every request is accepted at once and answered `latency` cycles later. Otherwise the timing is
// hostile. All chance comes from `seed`, through the generator below, so that every simulator counts the same cycles.
//
// An array travels as a file of its bytes, row-major and little-endian: run<N>_<FILE>.<in|expected|out>.bin.
module bench_memory #(
    parameter NAME = "array",
    parameter FILE = "array",
    parameter INDEX = 0,
    parameter WORD_BITS = 32,
    parameter ELEMENT_BITS = 32,
    parameter ADDRESS_BITS = 32,
    parameter WRITES = 1,
    parameter CAPACITY = 1  // in words
) (
    input  wire                    clk,
    input  wire                    rst,
    // From the player.
    input  wire [31:0]             run,
    input  wire [63:0]             cycle,
    input  wire                    load,          // before a run: read the array's file
    input  wire                    report,        // after a run: print the counters
    input  wire                    compare,       // with `report`: hold the array to its expected file
    input  wire [63:0]             size,          // in bytes
    input  wire [31:0]             latency,
    input  wire [15:0]             stall,         // the chance that a port is not ready, out of 65536
    input  wire [31:0]             seed,
    input  wire                    writes_first,  // writes act on acceptance and reads on answer, or else the reverse
    output wire                    busy,
    // The design's ports.
    input  wire                    rd_valid,
    output reg                     rd_ready = 0,
    input  wire [ADDRESS_BITS-1:0] rd_addr,
    output reg                     rsp_valid = 0,
    output reg  [WORD_BITS-1:0]    rsp_data,
    input  wire                    wr_valid,
    output reg                     wr_ready = 0,
    input  wire [ADDRESS_BITS-1:0] wr_addr,
    input  wire [WORD_BITS-1:0]    wr_data,
    input  wire [WORD_BITS/8-1:0]  wr_strb,
    output reg                     wr_ack = 0
);
  localparam WORD_BYTES = WORD_BITS / 8;
  localparam RING_BITS = 13;  // a port stalls while its ring of requests in flight is full
  localparam RING = 1 << RING_BITS;

`ifdef VERILATOR
  reg [WORD_BITS-1:0] data[];  // sized for each run, so that one build serves arrays of any size
`else
  reg [WORD_BITS-1:0] data[0:CAPACITY-1];
`endif
  reg [63:0] words = 0, reads = 0, writes = 0, read_stalls = 0, write_stalls = 0;

  task fail(input [8*64-1:0] what);
    begin
      $display("FAIL run %0d, cycle %0d, array %0s: %0s", run, cycle, NAME, what);
      $fatal(1);
    end
  endtask

  // ---- Timing ----

  reg [31:0] dice = 1;
  reg [63:0] due;
  reg [8:0] read_pause = 0, write_pause = 0;

  task roll;  // xorshift32
    begin
      dice = dice ^ (dice << 13);
      dice = dice ^ (dice >> 17);
      dice = dice ^ (dice << 5);
    end
  endtask

  // `latency` on average, but now and then later than any queue was sized for.
  task draw_due;
    begin
      roll;
      due = cycle + dice % (2 * latency - 1);
      roll;
      if (dice[20:0] < stall) due = due + 2 * latency + 256 + dice[31:24];
    end
  endtask

  // One cycle as a rule, but now and then long enough to fill the queues behind the port.
  task draw_pause(inout [8:0] left);
    begin
      if (left != 0) left = left - 1;
      if (left == 0) begin
        roll;
        if (dice[15:0] < stall) left = dice[24:16] == 0 ? 256 + dice[31:25] : 1;
      end
    end
  endtask

  // ---- Reads ----

  reg [RING_BITS-1:0] read_head = 0, read_tail = 0;
  reg [63:0] read_due[0:RING-1];
  reg [ADDRESS_BITS-1:0] read_address[0:RING-1];
  reg [WORD_BITS-1:0] read_early[0:RING-1];
  reg read_waited = 0;
  reg [ADDRESS_BITS-1:0] waiting_read;

  task take_read;
    begin
      if (read_waited && (rd_valid !== 1'b1 || rd_addr !== waiting_read)) fail("a read changed while it waited");
      else if (^{rd_valid, rd_addr} === 1'bx) fail("rd_valid or rd_addr is X");
      else if (rd_addr >= words) fail("a read is outside the array");
      read_waited = !rd_ready;
      if (rd_ready) begin
        if (stall == 0) due = cycle + latency - 1;
        else draw_due;
        read_due[read_tail] = due;
        read_address[read_tail] = rd_addr;
        read_early[read_tail] = data[rd_addr];
        read_tail = read_tail + 1;
        reads = reads + 1;
      end else begin
        waiting_read = rd_addr;
        read_stalls = read_stalls + 1;
      end
    end
  endtask

  // ---- Writes ----

  reg [RING_BITS-1:0] write_head = 0, write_tail = 0;
  reg [63:0] write_due[0:RING-1];
  reg write_waited = 0;

  wire [WORD_BITS-1:0] strobed;
  genvar lane;
  for (lane = 0; lane < WORD_BYTES; lane = lane + 1) begin : lanes
    assign strobed[8*lane+:8] = {8{wr_strb[lane]}};
  end

  // A write is its address, the bits that it changes, and their values.
  wire [ADDRESS_BITS+2*WORD_BITS-1:0] write = {wr_addr, strobed, wr_data & strobed};
  reg [ADDRESS_BITS+2*WORD_BITS-1:0] waiting_write, write_ring[0:RING-1];
  reg [ADDRESS_BITS-1:0] address;
  reg [WORD_BITS-1:0] mask, word;

  task commit(input [ADDRESS_BITS+2*WORD_BITS-1:0] request);
    begin
      {address, mask, word} = request;
      data[address] = data[address] & ~mask | word;
    end
  endtask

  task take_write;
    begin
      if (write_waited && (wr_valid !== 1'b1 || write !== waiting_write)) fail("a write changed while it waited");
      else if (^{wr_valid, write} === 1'bx) fail("wr_valid, wr_addr, wr_strb or wr_data is X");
      else if (wr_addr >= words || wr_strb >> size - wr_addr * WORD_BYTES != 0) fail("a write is outside the array");
      write_waited = !wr_ready;
      if (wr_ready) begin
        if (stall == 0) due = cycle + latency - 1;
        else draw_due;
        write_due[write_tail] = due;
        write_ring[write_tail] = write;
        write_tail = write_tail + 1;
        writes = writes + 1;
        if (writes_first) commit(write);
      end else begin
        waiting_write = write;
        write_stalls = write_stalls + 1;
      end
    end
  endtask

  // ---- Files ----

  reg [8*96-1:0] path;
  reg [ELEMENT_BITS-1:0] found, wanted;
  reg [63:0] at;
  integer file, octet;

  task bad_file(input [8*32-1:0] what);
    begin
      $display("FAIL run %0d: %0s %0s", run, path, what);
      $fatal(1);
    end
  endtask

  task open(input [8*8-1:0] kind);
    begin
      $sformat(path, "run%0d_%0s.%0s.bin", run, FILE, kind);
      if (kind == "out") file = $fopen(path, "wb");
      else file = $fopen(path, "rb");
      if (file == 0) bad_file("cannot be opened");
    end
  endtask

  // Shifts byte `at` of the file into the top of `word`. What follows the array in its last word is junk.
  task read_byte;
    begin
      octet = 8'h5a;
      if (at < size) octet = $fgetc(file);
      if (octet < 0) bad_file("is too short");
      word = {octet[7:0], word} >> 8;
    end
  endtask

  task close_at_end;
    begin
      octet = $fgetc(file);
      if (octet >= 0) bad_file("is too long");
      $fclose(file);
    end
  endtask

  task load_array;
    begin
      words = (size + WORD_BYTES - 1) / WORD_BYTES;
`ifdef VERILATOR
      data = new[words];
`else
      if (words > CAPACITY) fail("it is larger than the bench's CAPACITY");
`endif
      open("in");
      for (at = 0; at < words * WORD_BYTES; at = at + 1) begin
        read_byte;
        if (at % WORD_BYTES == WORD_BYTES - 1) data[at/WORD_BYTES] = word;
      end
      close_at_end;
    end
  endtask

  task compare_array;
    begin
      open("expected");
      for (at = 0; at < size; at = at + 1) begin
        read_byte;
        if ((at + 1) % (ELEMENT_BITS / 8) == 0) begin
          wanted = word[WORD_BITS-1-:ELEMENT_BITS];
          found = data[at/WORD_BYTES] >> 8 * (at % WORD_BYTES + 1) - ELEMENT_BITS;
          if (found !== wanted) begin
            $display("FAIL run %0d: element %0d of %0s is 0x%h, and 0x%h is expected",
                     run, at / (ELEMENT_BITS / 8), NAME, found, wanted);
            $fatal(1);
          end
        end
      end
      close_at_end;
    end
  endtask

  task dump_array;
    begin
      open("out");
      for (at = 0; at < size; at = at + 1) begin
        word = data[at/WORD_BYTES] >> 8 * (at % WORD_BYTES);
        $fwrite(file, "%c", word[7:0]);
      end
      $fclose(file);
    end
  endtask

  // ---- Each cycle ----

  reg in_flight = 0;
  assign busy = rd_valid || wr_valid || in_flight || rsp_valid || wr_ack;

  // Most cycles of most memories have nothing to do, and Icarus spends its time on the statements that it runs.
  wire awake = !rst && (busy !== 1'b0 || !rd_ready || !wr_ready || stall != 0 || load || report);

  always @(posedge clk) if (awake) begin
    if (load) begin
      load_array;
      {reads, writes, read_stalls, write_stalls, read_pause, write_pause} = 0;
      dice = (seed * 32'h9e3779b1 ^ (INDEX + 1) * 32'h85ebca6b) | 32'h80000000;
      repeat (8) roll;
    end
    if (report) begin
      $display("PORT %0d %0d reads %0d stalled %0d writes %0d stalled %0d %0s",
               run, INDEX, reads, read_stalls, writes, write_stalls, NAME);
      if (WRITES && $test$plusargs("dump")) dump_array;
      if (WRITES && compare) compare_array;
    end

    if (rd_valid !== 1'b0 || read_waited) take_read;
    if (wr_valid !== 1'b0 || write_waited) take_write;

    if (read_head != read_tail && read_due[read_head] <= cycle) begin
      rsp_valid <= 1;
      rsp_data <= writes_first ? data[read_address[read_head]] : read_early[read_head];
      read_head = read_head + 1;
    end else if (rsp_valid) begin
      rsp_valid <= 0;
      rsp_data <= {WORD_BITS{1'bx}};
    end
    if (write_head != write_tail && write_due[write_head] <= cycle) begin
      if (!writes_first) commit(write_ring[write_head]);
      wr_ack <= 1;
      write_head = write_head + 1;
    end else if (wr_ack) wr_ack <= 0;

    if (stall != 0) begin
      draw_pause(read_pause);
      if (WRITES) draw_pause(write_pause);
    end
    in_flight <= read_head != read_tail || write_head != write_tail;
    rd_ready <= read_pause == 0 && read_tail + 1'b1 != read_head;
    wr_ready <= write_pause == 0 && write_tail + 1'b1 != write_head;
  end
endmodule
