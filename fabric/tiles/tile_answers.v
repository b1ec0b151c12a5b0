// Where one site's answers wait. A request needs a credit, so its answer always has a place and never blocks a port.
// An answer can be taken two cycles after it arrives.
module tile_answers #(
    parameter WIDTH = 32,
    parameter LOG_DEPTH = 3,
    parameter CREDITS = 8  // at most 2**LOG_DEPTH
) (
    input  wire             clk,
    input  wire             rst,
    input  wire             ask,   // only while `credit`
    output wire             credit,
    input  wire             arrive,
    input  wire [WIDTH-1:0] arriving,
    output wire             valid,
    input  wire             take,  // only while `valid`
    output wire [WIDTH-1:0] value
);
  tile_credits #(.BITS(LOG_DEPTH), .CREDITS(CREDITS)) places (
      .clk(clk), .rst(rst), .give(take), .take(ask), .available(credit));
  tile_fifo #(.WIDTH(WIDTH), .LOG_DEPTH(LOG_DEPTH)) store (
      .clk(clk), .rst(rst), .push(arrive), .in_data(arriving), .out_valid(valid), .out_ready(take), .out_data(value));
endmodule
