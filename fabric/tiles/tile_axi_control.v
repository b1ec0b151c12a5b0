// The first four registers, laid out as Vitis HLS lays them out, and the abort register.
//
//   0x00  bit 0 start, 1 done, 2 idle, 3 ready, 7 auto-restart, 9 interrupt; done and ready clear when read
//   0x04  bit 0 enables the interrupt line
//   0x08  bit 0 enables the done event, bit 1 the ready event
//   0x0c  the events that have happened; writing a 1 toggles one
module tile_axi_control #(
    parameter LOG_WORDS = 3,
    parameter ABORT_WORD = 4
) (
    input  wire                 clk,
    input  wire                 rst,
    input  wire [LOG_WORDS-1:0] word,
    input  wire                 write,       // with the low byte's strobe
    input  wire [7:0]           write_data,
    input  wire                 read,
    output wire [127:0]         words,
    output reg                  irq,
    output reg                  start,       // high until `finished`
    output reg                  abort,       // high until `finished`
    input  wire                 finished,
    input  wire                 failed       // valid with `finished`
);
  reg done, auto_restart, line_enabled;
  reg [1:0] enabled, events;
  reg [3:0] writes;  // one bit for each of the four registers
  reg at_control, writes_abort;
  wire unused = &{1'b0, write_data[6:2]};

  wire [31:0] control = {22'b0, irq, 1'b0, auto_restart, 3'b0, done, !start, done, start};
  assign words = {30'b0, events, 30'b0, enabled, 31'b0, line_enabled, control};

  always @(posedge clk) begin
    at_control <= word == 0;
    writes <= write && word >> 2 == 0 ? 4'b1 << word[1:0] : 4'b0;
    writes_abort <= write && word == ABORT_WORD[LOG_WORDS-1:0] && write_data[0];

    if (finished) start <= auto_restart && !failed && !abort && !writes_abort;
    if (writes[0] && write_data[0]) start <= 1;
    if (writes[0]) auto_restart <= write_data[7];
    abort <= (abort || writes_abort) && start && !finished;
    done <= finished || (done && !(read && at_control));

    if (writes[1]) line_enabled <= write_data[0];
    if (writes[2]) enabled <= write_data[1:0];
    events <= (events ^ (writes[3] ? write_data[1:0] : 2'b0)) | (finished ? enabled : 2'b0);
    irq <= line_enabled && events != 0;
    if (rst) {start, abort, done, auto_restart, line_enabled, enabled, events, irq, writes, writes_abort} <= 0;
  end
endmodule
