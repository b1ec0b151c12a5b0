// The memory behind one AXI4 master. It is always ready and answers in order, one beat a cycle.
//
// A read's first beat comes `latency` cycles after its address, and a write's response that long after its last beat.
// Every instance reads and writes the bench's one `image`.
module axi_memory #(
    parameter DATA_BITS = 32
) (
    input  wire                   clk,
    input  wire                   rst,
    input  wire [31:0]            latency,
    output wire                   busy,
    input  wire                   arvalid,
    output wire                   arready,
    input  wire [7:0]             arid,
    input  wire [31:0]            araddr,
    input  wire [7:0]             arlen,
    output reg                    rvalid = 0,
    input  wire                   rready,
    output reg  [7:0]             rid = 0,
    output reg  [DATA_BITS-1:0]   rdata = 0,
    output reg                    rlast = 0,
    input  wire                   awvalid,
    output wire                   awready,
    input  wire [7:0]             awid,
    input  wire [31:0]            awaddr,
    input  wire [7:0]             awlen,
    input  wire                   wvalid,
    output wire                   wready,
    input  wire [DATA_BITS-1:0]   wdata,
    input  wire [DATA_BITS/8-1:0] wstrb,
    output reg                    bvalid = 0,
    input  wire                   bready,
    output reg  [7:0]             bid = 0
);
  localparam LANES = DATA_BITS / 8;
  localparam RING = 4096;  // more than any master here keeps open

  // Rings, each with the counts of what has passed a point in it.
  reg [79:0] reads[0:RING-1];  // {due, id, address, length}
  reg [47:0] writes[0:RING-1];
  reg [31:0] write_due[0:RING-1];
  reg [9*LANES-1:0] beats[0:RING-1];
  reg [11:0] asked = 0, answered = 0, opened = 0, stored = 0, acknowledged = 0, beats_in = 0, beats_out = 0;

  reg [31:0] now = 0, due, address, read_beat = 0, write_beat = 0;
  reg [7:0] id, length;
  reg [LANES-1:0] strobes;
  reg [DATA_BITS-1:0] data;
  integer lane;

  assign {arready, awready, wready} = 3'b111;
  assign busy = asked != answered || opened != acknowledged || beats_in != beats_out || rvalid || bvalid;

  always @(posedge clk) if (!rst) begin
    now = now + 1;
    if (arvalid) begin
      reads[asked] = {now + latency - 32'd1, arid, araddr, arlen};
      asked = asked + 1;
    end
    if (!rvalid || rready) begin
      {due, id, address, length} = reads[answered];
      rvalid <= 0;
      if (asked != answered && due <= now) begin
        for (lane = 0; lane < LANES; lane = lane + 1) data[8*lane+:8] = bench.image[address+LANES*read_beat+lane];
        {rvalid, rid, rdata, rlast} <= {1'b1, id, data, read_beat == length};
        if (read_beat == length) answered = answered + 1;
        read_beat = read_beat == length ? 0 : read_beat + 1;
      end
    end

    if (awvalid) begin
      writes[opened] = {awid, awaddr, awlen};
      opened = opened + 1;
    end
    if (wvalid) begin
      beats[beats_in] = {wstrb, wdata};
      beats_in = beats_in + 1;
    end
    while (opened != stored && beats_in != beats_out) begin
      {id, address, length} = writes[stored];
      {strobes, data} = beats[beats_out];
      beats_out = beats_out + 1;
      for (lane = 0; lane < LANES; lane = lane + 1)
        if (strobes[lane]) bench.image[address+LANES*write_beat+lane] = data[8*lane+:8];
      write_due[stored] = now + latency - 1;
      if (write_beat == length) stored = stored + 1;
      write_beat = write_beat == length ? 0 : write_beat + 1;
    end
    if (!bvalid || bready) begin
      bvalid <= 0;
      if (stored != acknowledged && write_due[acknowledged] <= now) begin
        {bvalid, bid} <= {1'b1, writes[acknowledged][47:40]};
        acknowledged = acknowledged + 1;
      end
    end
  end
endmodule
