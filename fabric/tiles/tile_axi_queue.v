// A queue in RAM. An entry is at the output three cycles after it goes in, and one can leave in every cycle.
// There is no `in_ready`: the writer keeps fewer than 2**LOG_DEPTH entries in it.
module tile_axi_queue #(
    parameter WIDTH = 1,
    parameter LOG_DEPTH = 4
) (
    input  wire             clk,
    input  wire             rst,
    input  wire             in_valid,
    input  wire [WIDTH-1:0] in_data,
    output reg              out_valid,
    input  wire             out_ready,
    output reg  [WIDTH-1:0] out_data
);
  (* no_rw_check *) reg [WIDTH-1:0] ram[0:(1<<LOG_DEPTH)-1];
  reg [LOG_DEPTH-1:0] write_at, read_at;
  reg [LOG_DEPTH:0] others;  // entries in the RAM, less one, so that its sign says "none"
  reg [WIDTH-1:0] staged;
  reg staged_valid;

  wire stored = !others[LOG_DEPTH];
  wire out_free = !out_valid || out_ready;
  wire stage_free = !staged_valid || out_free;
  wire read = stored && stage_free;

  always @(posedge clk) begin
    if (in_valid) ram[write_at] <= in_data;
    if (stage_free) staged <= ram[read_at];
    if (out_free) out_data <= staged;

    if (in_valid) write_at <= write_at + 1'b1;
    if (read) read_at <= read_at + 1'b1;
    if (in_valid != read) others <= others + {{LOG_DEPTH{!in_valid}}, 1'b1};
    if (stage_free) staged_valid <= stored;
    if (out_free) out_valid <= staged_valid;
    if (rst) begin
      {write_at, read_at, staged_valid, out_valid} <= 0;
      others <= {(LOG_DEPTH + 1) {1'b1}};
    end
  end
endmodule
