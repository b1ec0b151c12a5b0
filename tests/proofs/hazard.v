// A recall gives the latest store to its address among the last WINDOW iterations, and else what memory offered.
// Addresses and stalls are free, and four addresses share two buckets.
module proof (input clk, input wants_reserve, input wants_recall, input wants_commit, input [1:0] load_address,
              input [1:0] store_address, input stores, input offered, input committing);
  localparam WINDOW = 2, ITERATIONS = 3;
  reg rst = 1;
  reg [1:0] reserved = 0, recalled = 0, committed = 0;
  wire can_reserve, can_recall, value;
  wire [2:0] value_distance;
  wire reserve = !rst && wants_reserve && can_reserve && reserved < ITERATIONS;
  wire recall = !rst && wants_recall && can_recall;
  wire commit = !rst && wants_commit && committed < recalled;
  wire fresh = reserved == 0;
  wire [2:0] offered_distance = 0;
  tile_hazard #(.WIDTH(1), .ADDRESS_BITS(2), .HASH_BITS(1), .RING_BITS(3), .WINDOW(WINDOW), .LOG_DEPTH(2)) tile (.*);

  reg [1:0] loaded_at[0:3], stored_at[0:3];
  reg [3:0] stored, left;
  always @(posedge clk) begin
    rst <= 0;
    if (reserve) {loaded_at[reserved], stored_at[reserved], stored[reserved]} <= {load_address, store_address, stores};
    if (commit) left[committed] <= committing;
    {reserved, recalled, committed} <= {reserved + {1'b0, reserve}, recalled + {1'b0, recall}, committed + {1'b0, commit}};
  end

  wire [1:0] last = recalled - 2'd1, before_last = recalled - 2'd2;
  wire hits_last = recalled >= 1 && stored[last] && stored_at[last] == loaded_at[recalled];
  wire hits_before = recalled >= 2 && stored[before_last] && stored_at[before_last] == loaded_at[recalled];
  always @* if (recall) begin
    assert (recalled < reserved);
    if (hits_last) assert (last < committed && value == left[last]);
    else if (hits_before) assert (before_last < committed && value == left[before_last]);
    else assert (value == offered);
  end
endmodule
