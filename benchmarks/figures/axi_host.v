// Plays the processor: writes a block's registers, of which the last starts it, and waits for its interrupt.
//
// It counts the rising edges after the one at which the block takes that write, up to the first that samples `irq`.
module axi_host (
    input  wire        clk,
    output reg         rst = 1,
    output reg  [31:0] latency,
    input  wire        irq,
    input  wire        busy,  // memory has a transaction open
    output reg         awvalid = 0,
    input  wire        awready,
    output reg  [31:0] awaddr = 0,
    output reg         wvalid = 0,
    input  wire        wready,
    output reg  [31:0] wdata = 0,
    output wire [3:0]  wstrb,
    input  wire        bvalid,
    output wire        bready
);
  reg [63:0] settings[0:63];  // {offset, value}
  reg waiting = 0;
  integer count, limit, sent = 0, now = 0, started = 0;
  assign {wstrb, bready} = 5'b11111;

  initial begin
    if (!$value$plusargs("latency=%d", latency)) $fatal(1);
    if (!$value$plusargs("settings=%d", count)) $fatal(1);
    if (!$value$plusargs("limit=%d", limit)) $fatal(1);
    $readmemh("settings.hex", settings, 0, count - 1);
    $readmemh("before.hex", bench.image);
  end

  always @(posedge clk) begin
    now <= now + 1;
    if (now == 8) rst <= 0;
    if (awready) awvalid <= 0;
    if (wready) wvalid <= 0;
    if (bvalid) waiting <= 0;
    if (wvalid && wready) started <= now;
    if (now > 16 && !waiting && sent < count) begin
      {awvalid, wvalid, waiting, awaddr, wdata} <= {3'b111, settings[sent]};
      sent <= sent + 1;
    end
    if (!rst && (irq || now == limit)) begin
      if (!irq) $display("WRONG it does not finish");
      else if (busy) $display("WRONG it finishes with a transaction open");
      else $display("CYCLES %0d", now - started);
      $writememh("after.hex", bench.image);
      $finish;
    end
  end
endmodule
