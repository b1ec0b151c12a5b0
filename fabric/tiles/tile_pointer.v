// A queue's pointer: from 0, it visits each of its 2**BITS values once before it repeats. Their order is no concern of
// a queue's, so it is a feedback shift register, which takes two or three LUTs where a binary counter takes a dozen.
module tile_pointer #(
    parameter BITS = 3
) (
    input  wire            clk,
    input  wire            rst,
    input  wire            step,
    output reg  [BITS-1:0] at
);
  // Primitive polynomials. The test for zero splices that value into their cycle.
  localparam [11:0] TAPS =
      BITS == 3 ? 12'h006 : BITS == 4 ? 12'h00c : BITS == 5 ? 12'h014 : BITS == 6 ? 12'h030 : BITS == 7 ? 12'h060 :
      BITS == 8 ? 12'h0e1 : BITS == 9 ? 12'h110 : BITS == 10 ? 12'h240 : BITS == 11 ? 12'h500 : 12'he08;

  generate
    if (BITS >= 3 && BITS <= 12) begin : shifting
      always @(posedge clk)
        if (rst) at <= {BITS{1'b0}};
        else if (step) at <= {at[BITS-2:0], ^{at & TAPS[BITS-1:0], ~|at[BITS-2:0]}};
    end else begin : counting
      always @(posedge clk)
        if (rst) at <= {BITS{1'b0}};
        else if (step) at <= at + 1'b1;
    end
  endgenerate
endmodule
