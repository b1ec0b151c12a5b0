// Credits never overrun, and none is lost: one is available exactly when one is neither held nor on its way back.
module proof (input clk, input wants_take, input wants_give);
  localparam CREDITS = 3;
  reg rst = 1, returning = 0;
  reg [2:0] held = 0;
  wire available;
  wire take = wants_take && available && !rst, give = wants_give && held != 0 && !rst;
  tile_credits #(.BITS(2), .CREDITS(CREDITS)) tile (.*);

  always @(posedge clk) {rst, returning, held} <= {1'b0, give, held + {2'd0, take} - {2'd0, give}};
  always @* begin
    assert (held + returning <= CREDITS);
    if (rst) assert (held == 0 && !returning);
    else assert (available == (held + returning < CREDITS));
  end
endmodule
