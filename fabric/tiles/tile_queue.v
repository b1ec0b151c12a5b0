// The queue between two lanes. An entry reaches the head three cycles after its push, and one can leave every cycle.
// Every output comes straight from a register.
module tile_queue #(
    parameter WIDTH = 32,
    parameter LOG_DEPTH = 3
) (
    input  wire             clk,
    input  wire             rst,
    input  wire             push,  // only while `room`
    output wire             room,
    input  wire [WIDTH-1:0] in_data,
    output reg              out_valid,
    input  wire             out_ready,
    output reg  [WIDTH-1:0] out_data
);
  wire fetched_valid;
  wire [WIDTH-1:0] fetched;
  wire head_free = !out_valid || out_ready;

  tile_credits #(.BITS(LOG_DEPTH), .CREDITS(1 << LOG_DEPTH)) space (
      .clk(clk), .rst(rst), .give(fetched_valid && head_free), .take(push), .available(room));
  tile_fifo #(.WIDTH(WIDTH), .LOG_DEPTH(LOG_DEPTH)) store (
      .clk(clk), .rst(rst), .push(push), .in_data(in_data),
      .out_valid(fetched_valid), .out_ready(head_free), .out_data(fetched));

  always @(posedge clk) begin
    if (head_free) out_data <= fetched;
    if (head_free) out_valid <= fetched_valid;
    if (rst) out_valid <= 1'b0;
  end
endmodule
