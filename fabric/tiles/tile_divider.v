// Unsigned division of a by b, one quotient bit a stage. It takes a pair every cycle, and answers A_BITS cycles later.
// It never stalls: the asker holds a credit for the answer. The divisor is not zero.
module tile_divider #(
    parameter A_BITS = 32,  // at least 2
    parameter B_BITS = 32
) (
    input  wire                     clk,
    input  wire                     rst,
    input  wire                     in_valid,
    input  wire [A_BITS-1:0]        a,
    input  wire [B_BITS-1:0]        b,
    output wire                     out_valid,
    output wire [A_BITS+B_BITS-1:0] answer  // the remainder above the quotient
);
  // The dividend leaves `shifting` at the top as the quotient enters it at the bottom.
  wire [A_BITS-1:0] shifting[0:A_BITS];
  wire [B_BITS-1:0] partial[0:A_BITS];
  wire [B_BITS-1:0] by[0:A_BITS];
  reg [A_BITS-1:0] busy;

  assign shifting[0] = a;
  assign partial[0] = {B_BITS{1'b0}};
  assign by[0] = b;

  wire [A_BITS-1:0] entering = {busy[A_BITS-2:0], in_valid};
  always @(posedge clk) busy <= rst ? {A_BITS{1'b0}} : entering;

  genvar k;
  generate
    for (k = 0; k < A_BITS; k = k + 1) begin : step
      reg [A_BITS-1:0] shifting_held;
      reg [B_BITS-1:0] partial_held, by_held;

      wire [B_BITS:0] brought_down = {partial_held, shifting_held[A_BITS-1]};
      wire [B_BITS:0] difference = brought_down - {1'b0, by_held};
      wire fits = !difference[B_BITS];

      always @(posedge clk) begin
        if (entering[k]) begin
          shifting_held <= shifting[k];
          partial_held <= partial[k];
          by_held <= by[k];
        end
      end
      assign shifting[k+1] = {shifting_held[A_BITS-2:0], fits};
      assign partial[k+1] = fits ? difference[B_BITS-1:0] : brought_down[B_BITS-1:0];
      assign by[k+1] = by_held;
    end
  endgenerate

  assign out_valid = busy[A_BITS-1];
  assign answer = {partial[A_BITS], shifting[A_BITS]};
endmodule
