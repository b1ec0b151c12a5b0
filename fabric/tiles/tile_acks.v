// Where the acknowledgements of one store site wait. They carry no data, so they are only counted.
// One can be taken in the cycle after it arrives.
module tile_acks #(
    parameter LOG_DEPTH = 3,
    parameter CREDITS = 8  // at most 2**LOG_DEPTH
) (
    input  wire clk,
    input  wire rst,
    input  wire ask,   // only while `credit`
    output wire credit,
    input  wire arrive,
    output wire valid,
    input  wire take   // only while `valid`
);
  wire unused_settled;

  tile_credits #(.BITS(LOG_DEPTH), .CREDITS(CREDITS)) places (
      .clk(clk), .rst(rst), .give(take), .take(ask), .available(credit));
  tile_semaphore #(.BITS(LOG_DEPTH), .PERMITS(0)) arrived (
      .clk(clk), .rst(rst), .give(arrive), .take(take), .available(valid), .settled(unused_settled));
endmodule
