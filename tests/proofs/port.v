// A waiting request holds still, a request is the one that was sent, and at most one site is granted what it wants.
module proof (input clk, input [1:0] want, input [1:0] goes, input [3:0] requests, input ready, input answer_valid,
              input answer);
  reg rst = 1, waited = 0, sent = 0;
  reg [1:0] held, expected;
  wire [1:0] grant, request, arrive;
  wire valid, arriving;
  wire [1:0] send = want & grant & goes;
  tile_port #(.SITES(2), .REQUEST_BITS(2), .ANSWER_BITS(1), .LOG_OUTSTANDING(1)) tile (.*);

  always @(posedge clk) begin
    {rst, waited, sent} <= {1'b0, !rst && valid && !ready, !rst && send != 0};
    {held, expected} <= {request, send[1] ? requests[3:2] : requests[1:0]};
  end
  always @* if (!rst) begin
    assert ((want & grant) != 2'b11);
    assert (valid == (waited || sent));
    if (waited) assert (request == held);
    if (sent) assert (request == expected);
  end
endmodule
