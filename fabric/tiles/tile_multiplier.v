// A multiplier that several products share. It takes a signed pair every cycle, and answers in the next.
module tile_multiplier #(
    parameter A_BITS = 16,
    parameter B_BITS = 16,
    parameter PRODUCT_BITS = 32  // at least as many as either operand has
) (
    input  wire                    clk,
    input  wire                    rst,
    input  wire                    in_valid,
    input  wire [A_BITS-1:0]       a,
    input  wire [B_BITS-1:0]       b,
    output reg                     out_valid,
    output reg  [PRODUCT_BITS-1:0] answer
);
  wire [PRODUCT_BITS-1:0] a_wide = {{PRODUCT_BITS - A_BITS + 1{a[A_BITS-1]}}, a[A_BITS-2:0]};
  wire [PRODUCT_BITS-1:0] b_wide = {{PRODUCT_BITS - B_BITS + 1{b[B_BITS-1]}}, b[B_BITS-2:0]};

  always @(posedge clk) begin
    answer <= $signed(a_wide) * $signed(b_wide);
    out_valid <= in_valid && !rst;
  end
endmodule
