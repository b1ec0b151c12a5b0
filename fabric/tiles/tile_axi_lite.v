// An AXI4-Lite slave for 32-bit registers. It serves one access at a time, reads and writes in turn, and always
// answers OKAY: a word past the last reads 0 and ignores writes.
//
// `word`, `write_data` and `write_strobes` are steady from a cycle before the `write` pulse to two cycles after it.
// `read` is high in the cycle in which `words` is sampled, so a bit that clears on a read loses no event.
module tile_axi_lite #(
    parameter ADDRESS_BITS = 12,
    parameter LOG_WORDS = 3       // at least 3
) (
    input  wire                       clk,
    input  wire                       rst,
    input  wire                       awvalid,
    output wire                       awready,
    input  wire [ADDRESS_BITS-1:0]    awaddr,
    input  wire [2:0]                 awprot,
    input  wire                       wvalid,
    output wire                       wready,
    input  wire [31:0]                wdata,
    input  wire [3:0]                 wstrb,
    output reg                        bvalid,
    input  wire                       bready,
    output wire [1:0]                 bresp,
    input  wire                       arvalid,
    output reg                        arready,
    input  wire [ADDRESS_BITS-1:0]    araddr,
    input  wire [2:0]                 arprot,
    output reg                        rvalid,
    input  wire                       rready,
    output reg  [31:0]                rdata,
    output wire [1:0]                 rresp,
    output reg  [LOG_WORDS-1:0]       word,
    output reg                        write,
    output reg  [31:0]                write_data,
    output reg  [3:0]                 write_strobes,
    output reg                        read,
    input  wire [(32<<LOG_WORDS)-1:0] words
);
  localparam GROUPS = 1 << LOG_WORDS - 2;

  reg busy, reads_turn, accepting, mapped;
  reg [2:0] writing, reading;  // one bit for each cycle since the handshake
  wire [ADDRESS_BITS-1:0] address = arready ? araddr : awaddr;
  wire unused = &{1'b0, awprot, arprot, address[1:0]};
  wire begin_write = !busy && !reads_turn && awvalid && wvalid;
  wire begin_read = !busy && reads_turn && arvalid;
  assign {awready, wready, bresp, rresp} = {accepting, accepting, 4'b0};

  always @(posedge clk) begin
    if (!busy) reads_turn <= !reads_turn;
    busy <= begin_write || begin_read || (busy && !(bvalid && bready) && !(rvalid && rready));
    {accepting, arready} <= {begin_write, begin_read};
    if (accepting || arready) begin
      word <= address[LOG_WORDS+1:2];
      mapped <= address >> LOG_WORDS + 2 == 0;
    end
    if (accepting) {write_data, write_strobes} <= {wdata, wstrb};
    writing <= {writing[1:0], accepting};
    reading <= {reading[1:0], arready};
    {write, read} <= {writing[0] && mapped, reading[0] && mapped};
    bvalid <= writing[2] || (bvalid && !bready);
    rvalid <= reading[2] || (rvalid && !rready);
    if (rst) {busy, reads_turn, accepting, arready, writing, reading, write, read, bvalid, rvalid} <= 0;
  end

  // The registers are spread over the block, so a word is chosen in two steps.
  reg [32*GROUPS-1:0] candidates;
  genvar g;
  generate
    for (g = 0; g < GROUPS; g = g + 1) begin : group
      wire [127:0] four = words[128*g+:128];
      always @(posedge clk) candidates[32*g+:32] <= four[{word[1:0], 5'b0}+:32];
    end
  endgenerate
  always @(posedge clk) if (reading[2]) rdata <= mapped ? candidates[{word[LOG_WORDS-1:2], 5'b0}+:32] : 32'b0;
endmodule
