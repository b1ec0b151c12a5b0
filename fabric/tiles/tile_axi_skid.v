// A register slice: one cycle of latency, the full rate, and every output straight from a flip-flop.
module tile_axi_skid #(
    parameter WIDTH = 1
) (
    input  wire             clk,
    input  wire             rst,
    input  wire             in_valid,
    output reg              in_ready,
    input  wire [WIDTH-1:0] in_data,
    output reg              out_valid,
    input  wire             out_ready,
    output reg  [WIDTH-1:0] out_data
);
  reg [WIDTH-1:0] spare;  // holds an entry while `in_ready` is low

  wire out_free = !out_valid || out_ready;

  always @(posedge clk) begin
    if (in_ready) spare <= in_data;
    if (out_free) out_data <= in_ready ? in_data : spare;
    if (out_free) out_valid <= in_valid || !in_ready;
    in_ready <= out_free || (in_ready && !in_valid);
    if (rst) {in_ready, out_valid} <= 2'b10;
  end
endmodule
