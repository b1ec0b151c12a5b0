// A local array, behind the same ports as memory. It is always ready, and answers in the next cycle.
module tile_ram #(
    parameter WIDTH = 32,
    parameter ADDRESS_BITS = 4,
    parameter WORDS = 16,
    parameter LANES = 1
) (
    input  wire                    clk,
    input  wire                    rst,
    input  wire                    rd_valid,
    input  wire [ADDRESS_BITS-1:0] rd_addr,
    output reg                     rsp_valid,
    output reg  [WIDTH-1:0]        rsp_data,
    input  wire                    wr_valid,
    input  wire [ADDRESS_BITS-1:0] wr_addr,
    input  wire [WIDTH-1:0]        wr_data,
    input  wire [LANES-1:0]        wr_mask,
    output reg                     wr_ack
);
  localparam LANE_BITS = WIDTH / LANES;

  // What is read while a write to the same word is in flight is never used.
  (* no_rw_check *) reg [WIDTH-1:0] words[0:WORDS-1];
  integer k, lane;

  // A run that fails may read words that it never cleared. They may hold anything but X.
  initial for (k = 0; k < WORDS; k = k + 1) words[k] = {WIDTH{1'b0}};

  always @(posedge clk) begin
    for (lane = 0; lane < LANES; lane = lane + 1)
      if (wr_valid && wr_mask[lane]) words[wr_addr][lane*LANE_BITS+:LANE_BITS] <= wr_data[lane*LANE_BITS+:LANE_BITS];
    if (rd_valid) rsp_data <= words[rd_addr];
    rsp_valid <= rd_valid && !rst;
    wr_ack <= wr_valid && !rst;
  end
endmodule
