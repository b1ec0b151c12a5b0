// Unsigned division, one quotient bit a stage. It takes a pair every cycle, and answers DIVIDEND_BITS cycles later.
// It never stalls: the asker holds a credit for the answer. The divisor is not zero.
module tile_divider #(
    parameter DIVIDEND_BITS = 32,  // at least 2
    parameter DIVISOR_BITS = 32
) (
    input  wire                     clk,
    input  wire                     rst,
    input  wire                     in_valid,
    input  wire [DIVIDEND_BITS-1:0] dividend,
    input  wire [DIVISOR_BITS-1:0]  divisor,
    output wire                     out_valid,
    output wire [DIVIDEND_BITS-1:0] quotient,
    output wire [DIVISOR_BITS-1:0]  remainder
);
  // The dividend leaves `shifting` at the top as the quotient enters it at the bottom.
  wire [DIVIDEND_BITS-1:0] shifting[0:DIVIDEND_BITS];
  wire [DIVISOR_BITS-1:0] partial[0:DIVIDEND_BITS];
  wire [DIVISOR_BITS-1:0] by[0:DIVIDEND_BITS];
  reg [DIVIDEND_BITS-1:0] busy;

  assign shifting[0] = dividend;
  assign partial[0] = {DIVISOR_BITS{1'b0}};
  assign by[0] = divisor;

  wire [DIVIDEND_BITS-1:0] entering = {busy[DIVIDEND_BITS-2:0], in_valid};
  always @(posedge clk) busy <= rst ? {DIVIDEND_BITS{1'b0}} : entering;

  genvar k;
  generate
    for (k = 0; k < DIVIDEND_BITS; k = k + 1) begin : step
      reg [DIVIDEND_BITS-1:0] shifting_held;
      reg [DIVISOR_BITS-1:0] partial_held, by_held;

      wire [DIVISOR_BITS:0] brought_down = {partial_held, shifting_held[DIVIDEND_BITS-1]};
      wire [DIVISOR_BITS:0] difference = brought_down - {1'b0, by_held};
      wire fits = !difference[DIVISOR_BITS];

      always @(posedge clk) begin
        if (entering[k]) begin
          shifting_held <= shifting[k];
          partial_held <= partial[k];
          by_held <= by[k];
        end
      end
      assign shifting[k+1] = {shifting_held[DIVIDEND_BITS-2:0], fits};
      assign partial[k+1] = fits ? difference[DIVISOR_BITS-1:0] : brought_down[DIVISOR_BITS-1:0];
      assign by[k+1] = by_held;
    end
  endgenerate

  assign out_valid = busy[DIVIDEND_BITS-1];
  assign quotient = shifting[DIVIDEND_BITS];
  assign remainder = partial[DIVIDEND_BITS];
endmodule
