// An argument's register, of one word or two. `value` follows it between runs and holds still during one, so the
// host may write the next run's arguments early.
module tile_axi_argument #(
    parameter WIDTH = 32,
    parameter LOG_WORDS = 3,
    parameter WORD = 4         // where its low word is
) (
    input  wire                 clk,
    input  wire                 rst,
    input  wire [LOG_WORDS-1:0] word,
    input  wire                 write,
    input  wire [31:0]          write_data,
    input  wire [3:0]           write_strobes,
    input  wire                 between_runs,
    output reg  [WIDTH-1:0]     written,
    output reg  [WIDTH-1:0]     value
);
  wire unused = &{1'b0, write_data, write_strobes};  // a narrow argument has no use for the high ones

  genvar low;
  generate
    for (low = 0; low < WIDTH; low = low + 8) begin : lane
      localparam BITS = WIDTH - low < 8 ? WIDTH - low : 8;
      localparam AT = WORD + low / 32;
      reg hit;
      always @(posedge clk) begin
        hit <= write && word == AT[LOG_WORDS-1:0] && write_strobes[low%32/8];
        if (hit) written[low+:BITS] <= write_data[low%32+:BITS];
        if (rst) written[low+:BITS] <= 0;
      end
    end
  endgenerate

  always @(posedge clk) if (between_runs) value <= written;
endmodule
